// A value may have more digits than a JavaScript number holds. Such a one is kept as it was written.

export function parseJson(text) {
  return JSON.parse(text, (_, value, context) =>
    context && Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON(context.source) : value,
  );
}
