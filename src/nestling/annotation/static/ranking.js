// The order of a list's options, given a few typed letters.

import { nameOf } from "./labels.js";

const [NONE, SCATTERED, WITHIN, WORD, START, WHOLE] = [0, 1, 2, 3, 4, 5];

// The very name comes first, and a new label last. Among good matches, what fits the place leads,
// and of that, what these very words have been called before.
export function ranked(options, typed) {
  const letters = plain(typed);
  const ranks = options.map((option) => {
    const last = option.path?.at(-1);
    const names = option.path ? [last.label ?? "", ...option.path.map(nameOf)] : [option.name ?? "", option.text];
    const match = letters ? Math.max(...names.map((name) => matchOf(letters, name))) : START;
    const { isNew, fit, isLikely = false, precedents = 0, disturbs, count } = option;
    const rank = isNew
      ? [false]
      : [true, match === WHOLE, match > SCATTERED, fit, match, precedents, isLikely, !disturbs, count];
    return { option, rank, isShown: isNew || match > NONE };
  });
  return ranks
    .filter(({ isShown }) => isShown)
    .sort((one, other) => compare(other.rank, one.rank))
    .map(({ option }) => option);
}

function matchOf(letters, name) {
  const written = plain(name);
  const words = name
    .replace(/^(IN|SL):/, "")
    .split(/[^\p{L}\p{M}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u)
    .filter(Boolean)
    .map(plain);
  if (written === letters) return WHOLE;
  if (words.join("").startsWith(letters) || (letters.includes(":") && written.startsWith(letters))) return START;
  if (words.some((word) => word.startsWith(letters)) || words.map(([first]) => first).join("") === letters) return WORD;
  if (words.join("").includes(letters)) return WITHIN;
  let position = 0;
  const isScattered = [...letters].every((letter) => (position = words.join("").indexOf(letter, position) + 1));
  return isScattered && words.some((word) => word[0] === letters[0]) ? SCATTERED : NONE;
}

const plain = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\s_\-="\u0300-\u036f]/g, "");

function compare(one, other) {
  const place = one.findIndex((own, number) => own !== other[number]);
  return place < 0 ? 0 : one[place] < other[place] ? -1 : 1;
}
