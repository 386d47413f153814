// Source lines and instructions, with where a thread faulted or waits, and where it stopped.

/** @typedef {{at: number, style: string, sign: string, words: string}} Pointer */

/** @param {number} at @param {Mark} mark @returns {Pointer} */
const markPointer = (at, mark) => ({ at, ...MARKINGS[mark.kind] });
/** @param {number} at @param {string} words @returns {Pointer} */
const stopPointer = (at, words) => ({ at, style: 'here', sign: '▶', words });

/**
 * The rows near each pointer, and a key to the signs.
 * @param {Record<number, string>} texts
 * @param {Pointer[]} pointers
 * @param {number} step from one row to the next
 * @param {(at: number) => string} nameOf
 */
function listing(texts, pointers, step, nameOf) {
  const shown = Object.keys(texts)
    .map(Number)
    .filter((at) => pointers.some((pointer) => Math.abs(at - pointer.at) <= 6 * step));
  const rows = shown.flatMap((at, i) => {
    const own = pointers.filter((pointer) => pointer.at === at);
    return [
      i > 0 && at !== shown[i - 1] + step && make('div', { class: 'faint' }, '     ⋮'),
      make(
        'div',
        { class: own.map((pointer) => pointer.style).join(' ') },
        make('span', { class: 'signs' }, own.map((pointer) => pointer.sign).join('')),
        make('span', { class: 'faint' }, nameOf(at)),
        texts[at],
      ),
    ];
  });
  return [
    make('div', { class: 'listing', tabindex: 0 }, rows),
    make(
      'p',
      { class: 'bar key' },
      pointers.map(({ style, sign, words }) => make('span', {}, make('span', { class: `sign ${style}` }, sign), words)),
    ),
  ];
}

/** @param {Core} core @param {Scene} scene @param {number} number */
function sourceLines(core, scene, number) {
  const frame = frameIn(scene, number);
  const lines = core.code.sources[frame.source];
  if (!lines?.[frame.line]) {
    if (frame.left_out) return remark(LEFT_OUT);
    if (frame.line) return remark(`The text of ${frame.position} is not in this page; report --source-dir finds it.`);
    return remark(
      scene.frames.some((other) => other.line) || frame.offset === null
        ? 'This frame has no source lines.'
        : 'This code has no source lines; the verdict says how to get them.',
    );
  }
  const { marked, stop } = counterparts(scene, number);
  const pointers = [];
  if (scene.mark && marked?.source === frame.source) pointers.push(markPointer(marked?.line, scene.mark));
  if (scene.frames[stop]?.source === frame.source)
    pointers.push(stopPointer(scene.frames[stop].line, stop ? 'stopped within this call' : 'stopped here'));
  return [
    lines.mark && make('p', { class: 'caution' }, `${frame.position} (${lines.mark})`),
    ...listing(lines, pointers, 1, (line) => `${String(line).padStart(4)}  `),
  ];
}

/** @param {Core} core @param {Scene} scene @param {number} number */
function instructionLines(core, scene, number) {
  const frame = frameIn(scene, number);
  const texts = core.code.functions[frame.code];
  if (!texts) return [remark(frame.left_out ? LEFT_OUT : 'The core has no code at this PC.')];
  const { mark } = scene;
  const stop = number < 0 ? scene.frames[0] : frame;
  const pointers = [];
  if (mark?.instruction.code === frame.code && mark) pointers.push(markPointer(mark.instruction.offset, mark));
  if (stop?.code === frame.code)
    pointers.push(stopPointer(stop.offset, stop.pc === scene.frames[0].pc ? 'stopped here' : 'returns here'));
  if (!pointers.length) pointers.push({ at: frame.offset, style: '', sign: '·', words: 'this frame' });
  return listing(texts, pointers, 16, (offset) => `+0x${offset.toString(16).padEnd(6)}`);
}
