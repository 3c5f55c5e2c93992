import { createContext } from "preact";
import { useEffect, useState } from "preact/hooks";
import { save, saved } from "./data/saved.ts";

type ThemeName = "light" | "dark";

/** Style sheets follow the theme by themselves. A canvas has to be told. */
export const Theme = createContext<ThemeName>("light");

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function applied(): ThemeName {
  const chosen = saved("theme");
  const theme = chosen === "light" || chosen === "dark" ? chosen : prefersDark.matches ? "dark" : "light";
  document.documentElement.dataset.theme = theme;
  return theme;
}

/** The system's theme until the other is chosen. Choosing the system's again goes back to following it. */
export function useTheme(): [ThemeName, toggle: () => void] {
  const [theme, setTheme] = useState(applied);
  useEffect(() => prefersDark.addEventListener("change", () => setTheme(applied())), []);
  const toggle = (): void => {
    const next = theme === "dark" ? "light" : "dark";
    save("theme", (next === "dark") === prefersDark.matches ? null : next);
    setTheme(applied());
  };
  return [theme, toggle];
}
