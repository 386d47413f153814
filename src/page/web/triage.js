// The suspects, ranks and buckets of a folder. Member N of the triage is core N of the page.

/** @param {Json} member */
const memberKey = (member) => JSON.stringify([member.host, member.path, member.archive_entry, member.rank]);
/** @param {Json} member */
const memberPath = (member) => [member.path, member.archive_entry].filter(Boolean).join('/');

/** The length of the folder that all the paths begin with. @param {string[]} paths */
function commonFolder(paths) {
  let folder = paths[0]?.slice(0, paths[0].lastIndexOf('/') + 1) ?? '';
  for (const path of paths) {
    while (!path.startsWith(folder)) folder = folder.slice(0, folder.slice(0, -1).lastIndexOf('/') + 1);
  }
  return folder.length;
}

class Folder {
  /** @param {Json} triage */
  constructor(triage) {
    this.triage = triage;
    /** @type {Json[]} */
    this.members = triage.members;
    /** @type {Json[]} */
    this.buckets = triage.buckets;
    /** @type {Json[]} */
    this.suspects = triage.suspects;
    this.numbers = new Map(this.members.map((member, number) => [memberKey(member), number]));
    this.suspicions = new Map(this.suspects.map(({ member, kind }) => [memberKey(member), kind]));
    const everyone = [
      ...this.buckets.flatMap((bucket) => bucket.members),
      ...triage.unreadable.map((/** @type {Json} */ one) => one.member),
    ];
    this.common = commonFolder(everyone.map(memberPath));
  }

  /** As much of its path as tells it from the others. @param {Json} member */
  nameOf(member) {
    return member.path ? memberPath(member).slice(this.common) : 'no core';
  }

  /** @param {Json} member */
  describe(member) {
    return member.rank === null ? this.nameOf(member) : `rank ${member.rank}, ${this.nameOf(member)}`;
  }

  /** @param {number} number */
  titleOf(number) {
    return this.describe(this.members[number]);
  }

  /** Leads to that very core, or nowhere. @param {Json} member @param {Child | Child[]} label */
  link(member, label) {
    const number = this.numbers.get(memberKey(member)) ?? -1;
    const title = memberPath(member);
    if (!hasCore(number))
      return make(
        'span',
        { class: 'absent', title: title && `${title} is not in this page; report makes its own` },
        label,
      );
    const core = String(number);
    const link = routeLink(label, { core }, () => {
      router.go({ core, thread: undefined, frame: undefined });
      /** @type {HTMLElement} */ (document.querySelector('#verdict h1')).focus();
    });
    link.dataset.core = core;
    link.title = title;
    return link;
  }

  /** @param {number} number of a bucket */
  swatch(number) {
    const colour = this.buckets[number].verdict === 'no_fault' ? (GROUP_COLOURS[number] ?? OTHER_COLOUR) : FAULT_COLOUR;
    return make('span', { class: 'swatch', style: `background: ${colour}` }, number + 1);
  }

  /** @param {Json} member */
  accusation(member) {
    const kind = this.suspicions.get(memberKey(member));
    return (
      kind && make('span', { class: 'alarm' }, ` ✕\u00a0${kind === 'cut' || kind === 'missing' ? kind : 'suspect'}`)
    );
  }
}

/** @param {Folder} folder */
function suspectsView(folder) {
  /** @param {Json} suspect */
  const entry = ({ member, evidence }) =>
    make(
      'li',
      {},
      folder.link(member, folder.describe(member)),
      evidence.map((/** @type {Json} */ one) => make('div', {}, one.text)),
    );
  const reasons = limited([...groupBy(folder.suspects, (suspect) => suspect.reason)], 6, ([reason, those]) =>
    make(
      'div',
      {},
      make('strong', { class: 'alarm' }, reason),
      make(
        'ul',
        {},
        limited(those, 4, entry, (more) => make('li', {}, more)),
      ),
    ),
  );
  return reasons.length > 0 && roving(make('div', { id: 'suspects' }, reasons));
}

/** @param {Folder} folder */
function ranksView(folder) {
  /** @type {Record<string, string>} */
  const sources = { notes: 'our notes', mixed: 'our notes and the file names', file_name: 'the file names' };
  const ranks = [
    ...folder.buckets.flatMap((bucket, number) =>
      bucket.members.map((/** @type {Json} */ member) => ({ member, number })),
    ),
    ...folder.suspects
      .filter(({ kind }) => kind === 'cut' || kind === 'missing')
      .map(({ member }) => ({ member, number: -1 })),
  ]
    .filter(({ member }) => member.rank !== null)
    .sort((a, b) => a.member.rank - b.member.rank);
  const chips = limited(ranks, 64, ({ member, number }) =>
    folder.link(member, [number >= 0 && folder.swatch(number), `rank ${member.rank}`, folder.accusation(member)]),
  );
  const source = sources[folder.triage.rank_source];
  return (
    chips.length > 0 &&
    make(
      'div',
      {},
      roving(make('div', { class: 'bar tight', id: 'ranks' }, chips)),
      source && remark(`From ${source}.`),
    )
  );
}

/** @param {Folder} folder @param {Json} bucket @param {number} number */
function bucketRow(folder, bucket, number) {
  /** @param {Child[]} lines @param {number} most */
  const some = (lines, most) => limited(lines, most, (line) => make('div', {}, line));
  return row([
    [folder.swatch(number), counted(bucket.count, 'core'), bucket.known === false && make('strong', {}, ' new')],
    stacked([bucket.summary, bucket.place && make('span', { class: 'faint' }, bucket.place)]),
    some(
      [bucket, ...bucket.other_faults].map((one) => code(one.signature.loose)),
      3,
    ),
    [
      ...stacked([
        ...[...new Set([bucket.first_time, bucket.last_time])].map(
          (time, i) => time && make('span', { class: 'whole' }, i ? `to ${time}` : time),
        ),
      ]),
      ...some(bucket.hosts, 3),
    ],
    limited(bucket.members, 4, (/** @type {Json} */ member) =>
      make('div', {}, folder.link(member, folder.nameOf(member)), folder.accusation(member)),
    ),
  ]);
}

/** @param {Folder} folder */
function triageView(folder) {
  const { triage, buckets } = folder;
  const total = buckets.reduce((sum, bucket) => sum + bucket.count, 0);
  const held = [...folder.members.keys()].filter(hasCore).length;
  return make(
    'div',
    { class: `card verdict ${folder.suspects.length ? 'failed' : ''}` },
    make('h1', {}, triage.summary),
    facts([
      ['Suspects', suspectsView(folder)],
      [
        'Polling',
        limited(triage.jobs[0]?.collectives ?? [], 5, (/** @type {Json} */ camp) =>
          make(
            'div',
            {},
            `${counted(camp.ranks, 'core')} in `,
            code([camp.name, camp.type].filter(Boolean).join(' of ')),
          ),
        ),
      ],
      ['Reading', triage.conclusion],
      ['Ranks', ranksView(folder)],
      [
        'No verdict',
        limited(triage.unreadable, 5, (/** @type {Json} */ one) =>
          make('div', {}, `${folder.nameOf(one.member)}: ${one.reason}`),
        ),
      ],
      [
        'Left out',
        held < total &&
          `This page has ${grouped(held)} of ${counted(total, 'core')}. For any other, give its path to report.`,
      ],
    ]),
    make(
      'div',
      { id: 'buckets' },
      table(
        ['Bucket', 'Verdict', 'Signature', 'Seen', 'Cores'],
        limited(buckets, 20, (bucket, number) => bucketRow(folder, bucket, number), wideRow),
      ),
    ),
  );
}
