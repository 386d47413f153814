// Lays out the text of a command, as a tagged screen writes it: see view/screen.h and view/link.h.
// The screen spells out any escape or tab that comes from a core, so those that are left are its own.

/** @type {Record<string, string | undefined>} */
const STYLES = { '1;31': 'alarm', 1: 'strong', 33: 'strong', 32: 'file', 2: 'faint' };
const LABEL_MARGIN = ' '.repeat(11);

/** @param {string} text @returns {Child[]} */
function styledText(text) {
  const [plain, ...parts] = text.split('\x1b[');
  return [
    plain,
    ...parts.map((part) => {
      const end = part.indexOf('m');
      const style = STYLES[part.slice(0, end)];
      return style ? make('span', { class: style }, part.slice(end + 1)) : part.slice(end + 1);
    }),
  ];
}

/** @param {Core} core @param {string} text @param {boolean} isListing */
function reportLine(core, text, isListing) {
  const [before, tagged] = text.split('\x1b]');
  const [key, after] = tagged?.split('\x07') ?? [];
  const thread = core.threadAt(key);
  const linked = styledText(after?.trimStart() ?? '');
  const style = isListing || /\S {2}/.test(before) ? 'aligned' : before.startsWith(' ') ? 'indented' : '';
  return make('div', { class: style }, styledText(before), thread ? threadLink(core, linked, thread) : linked);
}

/** An entry for each label, with the lines that follow it. @param {Core} core @param {string} text */
function reportView(core, text) {
  /** @type {{label: string, lines: HTMLElement[]}[]} */
  const entries = [];
  for (const line of text.split('\n').filter(Boolean)) {
    const tab = line.indexOf('\t');
    const label = line.slice(0, Math.max(tab, 0)).trim();
    const latest = entries.at(-1);
    const isInMargin = tab >= 0 || line.startsWith(LABEL_MARGIN);
    if (label || !latest || (latest.label && !isInMargin)) entries.push({ label, lines: [] });
    const rest = tab < 0 && isInMargin && latest?.label ? line.trimStart() : line.slice(tab + 1);
    entries.at(-1)?.lines.push(reportLine(core, rest, tab < 0));
  }
  return roving(
    make(
      'div',
      { class: 'report' },
      entries.map(({ label, lines }) =>
        label
          ? make('dl', {}, make('dt', {}, styledText(label)), make('dd', {}, lines))
          : make('div', { class: 'unlabelled' }, lines),
      ),
    ),
  );
}
