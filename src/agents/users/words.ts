const COMMON = new Set(
  `about also been could does from have hello help here just know like more need number please should some tell than
  thank that them then there they this want well were what when where which will with would your`
    .split(/\s+/)
    .map(stem),
);

/** Drops an English ending, so that "charge", "charged" and "charges" are one word. */
function stem(word: string): string {
  const singular = word.replace(/(?<=\w\w[^s])s$/, "");
  return singular.replace(/(?<=\w{3})(?:ing|ed|e)$/, "").replace(/(?<=\w\w)([a-z])\1$/, "$1");
}

function stemsOf(text: string): string[] {
  const joined = text.toLowerCase().replaceAll("e-mail", "email").replaceAll("#", " number ");
  return (joined.match(/[\p{L}\p{N}]+|[$%€£]/gu) ?? []).map(stem);
}

/** Whether the text holds one of the cues as whole words, in any case and with any ending. */
export function mentions(text: string, cues: readonly string[]): boolean {
  const words = ` ${stemsOf(text).join(" ")} `;
  return cues.some((cue) => {
    const stems = stemsOf(cue);
    return stems.length > 0 && words.includes(` ${stems.join(" ")} `);
  });
}

/** Whether two texts have an uncommon word in common. */
export function shareTopic(one: string, other: string): boolean {
  const topics = new Set(stemsOf(one).filter((word) => word.length >= 4 && !COMMON.has(word)));
  return stemsOf(other).some((word) => topics.has(word));
}
