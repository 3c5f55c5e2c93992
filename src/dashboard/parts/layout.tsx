import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon, type IconName, type Tone } from "./icon.tsx";

export interface Parent {
  children?: ComponentChildren;
}

type Crumb = [label: string, href: string];

/** A page's title, which is also the window's. `beside` stands on the same line. */
export function Heading(props: Parent & { title: string; crumbs?: Crumb[]; beside?: ComponentChildren }): VNode {
  const { title, crumbs, beside, children } = props;
  useEffect(() => {
    document.title = `${title} · Seatrial`;
  }, [title]);
  return (
    <div class="heading">
      {crumbs && (
        <nav class="crumbs" aria-label="Breadcrumbs">
          {crumbs.map(([label, to]) => (
            <a key={to} href={to}>
              {label}
            </a>
          ))}
        </nav>
      )}
      <div class="row">
        <h1>{title}</h1>
        {beside}
      </div>
      {children}
    </div>
  );
}

/** Names and values on one line. One with no value is left out. */
export function Facts({ of }: { of: [name: string, value: ComponentChildren][] }): VNode {
  return (
    <dl class="facts">
      {of
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** `flush` lets a table or a list run to the edges. */
export function Card(props: Parent & { title?: string; beside?: ComponentChildren; flush?: boolean }): VNode {
  const { title, beside, flush, children } = props;
  return (
    <section class="card">
      {title && (
        <header class="spread">
          <h2>{title}</h2>
          {beside}
        </header>
      )}
      {flush ? children : <div class="inside">{children}</div>}
    </section>
  );
}

/** A heading that starts with `>` aligns right. */
export function Table({ head, label, children }: Parent & { head: (string | false)[]; label: string }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls has to be reachable by keyboard
    <section class="scroller" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {head
              .filter((name) => name !== false)
              .map((name, at) => (
                <th key={at} scope="col" class={name.startsWith(">") ? "right" : undefined}>
                  {name.replace(/^>/, "")}
                </th>
              ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </section>
  );
}

export function Badge({ tone = "plain", icon, children }: Parent & { tone?: Tone; icon?: IconName }): VNode {
  return (
    <span class="badge" data-tone={tone}>
      {icon && <Icon name={icon} />}
      {children}
    </span>
  );
}

export function Notice(props: Parent & { tone: Tone; icon?: IconName; title: string }): VNode {
  const { tone, icon = "warning", title, children } = props;
  return (
    <div class="notice" data-tone={tone} role="status">
      <Icon name={icon} />
      <div>
        <strong>{title}</strong>
        {children}
      </div>
    </div>
  );
}

export function Empty({ title, children }: Parent & { title: string }): VNode {
  return (
    <div class="card empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Command({ children }: Parent): VNode {
  return <code class="command">{children}</code>;
}

export function Figure(props: Parent & { name: string; value: string; tone?: Tone | false }): VNode {
  return (
    <div data-tone={props.tone || undefined}>
      <dt>{props.name}</dt>
      <dd>
        <strong>{props.value}</strong>
        {props.children}
      </dd>
    </div>
  );
}

/** Its content is drawn only once it is open. */
export function Fold({
  summary,
  open = false,
  children,
}: Parent & { summary: ComponentChildren; open?: boolean }): VNode {
  const [shown, setShown] = useState(open);
  return (
    <details class="fold" open={shown} onToggle={(event) => setShown(event.currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        <span class="row">{summary}</span>
      </summary>
      {shown && <div class="stack">{children}</div>}
    </details>
  );
}

/** Keeps `height` pixels free, and draws its content once that comes near the screen, or at once with `now`. */
export function Near({ height, now = false, children }: Parent & { height: number; now?: boolean }): ComponentChildren {
  const [near, setNear] = useState(now);
  const space = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (now) return setNear(true);
    if (!space.current) return;
    const observer = new IntersectionObserver((entries) => entries.some((one) => one.isIntersecting) && setNear(true), {
      rootMargin: "1200px 0px",
    });
    observer.observe(space.current);
    return () => observer.disconnect();
  }, [now, near]);
  return near || now ? children : <div ref={space} style={{ height: `${height}px` }} />;
}

/** A ref for an element, and that element's width, which is 0 until it has been laid out. */
export function useWidth<Box extends Element>(): [{ current: Box | null }, number] {
  const box = useRef<Box>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return [box, width];
}
