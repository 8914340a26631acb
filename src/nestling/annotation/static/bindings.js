// The editor's commands, in groups, for what is selected in it. One with no name is a key alone.

import { contains, parentOf } from "./draft.js";

export function editingCommands(editor) {
  const { selection, range, node, nodes, picker } = editor;
  // An arrow moves the way that it points, which in Arabic or Hebrew is the other way through the text.
  const [back, on] = editor.canvas.isRightToLeft ? ["ArrowRight", "ArrowLeft"] : ["ArrowLeft", "ArrowRight"];
  const arrows = { back, on };
  if (!selection) return { Correct: atRest(editor, arrows) };
  const isBox = node && node !== nodes[0];
  if (isBox && !picker.typed) return { "This box": onBox(editor, arrows) };
  const list = [
    { name: "Choose", keys: ["Enter"], run: () => picker.choose() },
    { name: "Next in the list", keys: ["ArrowDown"], run: () => picker.move(1) },
    { name: "Previous in the list", keys: ["ArrowUp"], run: () => picker.move(-1) },
    { name: "Cancel", keys: ["Escape"], run: () => editor.select(null) },
  ];
  return { "The words": range && !picker.typed ? onWords(editor, arrows) : [], "The list": list };
}

function atRest(editor, { back, on }) {
  const { nodes, caret, card, grammar } = editor;
  const count = card.words.length;
  const fields = grammar.fields(nodes);
  const box = (node) => () => editor.select({ key: node.key });
  return [
    { name: "Select a word", keys: [on, `Shift+${on}`], run: () => selectWord(editor, caret % count) },
    { keys: [back, `Shift+${back}`], run: () => selectWord(editor, (caret + count - 1) % count) },
    { name: "Select a box", keys: ["ArrowDown"], isOff: !nodes[1], run: box(nodes[1]) },
    { keys: ["ArrowUp"], isOff: !nodes[1], run: box(nodes.at(-1)) },
    { name: "Change the intent", keys: ["I"], run: box(nodes[0]) },
    ...(grammar.functions
      ? [{ name: "Choose a value", keys: ["="], isOff: !fields.length, run: () => editor.select({ fields }) }]
      : []),
    ...(card.tree.alternatives ?? []).map((_, number) => ({
      keys: [String(number + 1)],
      run: () => editor.takeAlternative(number),
    })),
  ];
}

function onWords(editor, { back, on }) {
  const { selection, range, card } = editor;
  const within = (word) => Math.max(0, Math.min(card.words.length - 1, word));
  const extend = (step) => () => editor.select({ anchor: selection.anchor, focus: within(selection.focus + step) });
  return [
    { name: "Next word", keys: [on], run: () => selectWord(editor, within(range.end)) },
    { name: "Previous word", keys: [back], run: () => selectWord(editor, within(range.first - 1)) },
    { name: "Extend forwards", keys: [`Shift+${on}`], run: extend(1) },
    { name: "Extend back", keys: [`Shift+${back}`], run: extend(-1) },
    { keys: ["Home"], run: () => selectWord(editor, 0) },
    { keys: ["End"], run: () => selectWord(editor, card.words.length - 1) },
    { keys: ["Shift+Home"], run: extend(-Infinity) },
    { keys: ["Shift+End"], run: extend(Infinity) },
  ];
}

function onBox(editor, { back, on }) {
  const { nodes, node, grammar } = editor;
  const boxes = nodes.slice(1);
  const step = (by) => () => editor.select({ key: boxes.at((boxes.indexOf(node) + by) % boxes.length).key });
  const move = (first, end) => () => editor.resize(node.key, { first: node.first + first, end: node.end + end });
  const under = (parent) => () => editor.select({ anchor: node.first, focus: node.end - 1, parent: parent.key });
  const fields = grammar
    .fields(nodes)
    .filter((field) => nodes.indexOf(field.node) >= nodes.indexOf(node) && contains(node, field.node));
  return [
    { name: "Delete", keys: ["Delete", "Backspace"], run: () => editor.remove(node) },
    ...(fields.length ? [{ name: "Choose a value", keys: ["="], run: () => editor.select({ fields }) }] : []),
    { name: "End later", keys: [`Shift+${on}`], run: move(0, 1) },
    { name: "End earlier", keys: [`Shift+${back}`], run: move(0, -1) },
    { name: "Start later", keys: [`Alt+${on}`], run: move(1, 0) },
    { name: "Start earlier", keys: [`Alt+${back}`], run: move(-1, 0) },
    { name: "Nest inside", keys: ["Space"], run: under(node) },
    { name: "Wrap", keys: ["Shift+Space"], run: under(parentOf(nodes, node.key)) },
    { name: "Next box", keys: ["ArrowDown"], run: step(1) },
    { name: "Previous box", keys: ["ArrowUp"], run: step(-1) },
    { name: "Done", keys: ["Escape", "Enter"], run: () => editor.select(null) },
    { keys: [on], run: () => selectWord(editor, node.end - 1) },
    { keys: [back], run: () => selectWord(editor, node.first) },
  ];
}

const selectWord = (editor, word) => editor.select({ anchor: word, focus: word });
