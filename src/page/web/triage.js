// The buckets and ranks of a folder. The page has the example of bucket N as core N.

/** @param {Json} member */
const memberName = (member) => [member.path, member.archive_entry].filter(Boolean).join(': ');

/** @param {Json} triage @param {(bucket: number) => void} open */
function triageView(triage, open) {
  /** @type {Json[]} */
  const buckets = triage.buckets;
  /** @type {Json[]} */
  const suspects = triage.suspects;
  /** @param {number} number */
  const hasExample = (number) => document.getElementById(`data-${number}-about`) !== null;
  /** @param {number} number */
  const swatch = (number) =>
    make(
      'span',
      {
        class: 'swatch',
        style: `background: ${buckets[number].verdict === 'no_fault' ? (GROUP_COLOURS[number] ?? OTHER_COLOUR) : FAULT_COLOUR}`,
      },
      number + 1,
    );
  const suspected = new Set(suspects.map((suspect) => memberName(suspect.member)));
  const members = [
    ...buckets.flatMap((bucket, number) => bucket.members.map((/** @type {Json} */ member) => ({ member, number }))),
    ...suspects
      .filter(({ kind }) => kind === 'cut' || kind === 'missing')
      .map(({ member, kind }) => ({ member, kind })),
  ];
  const ranks = members.filter(({ member }) => member.rank !== null).sort((a, b) => a.member.rank - b.member.rank);
  const chips = ranks
    .slice(0, 2048)
    .map(({ member, number, kind }) =>
      make(
        'button',
        { title: memberName(member), disabled: !hasExample(number), onclick: () => open(number) },
        kind ? '' : swatch(number),
        `rank ${member.rank}`,
        suspected.has(memberName(member)) && make('span', { class: 'alarm' }, ` ✕ ${kind ?? 'suspect'}`),
      ),
    );
  const reasons = [...groupBy(suspects, (suspect) => suspect.reason)].map(([reason, those]) =>
    make(
      'span',
      {},
      make(
        'strong',
        { class: 'alarm' },
        those
          .slice(0, 8)
          .map(({ member }) => (member.rank === null ? memberName(member) : `rank ${member.rank}`))
          .join(', '),
        those.length > 8 && ', ...',
      ),
      ` ${reason}`,
    ),
  );
  return make(
    'div',
    { class: `card verdict ${suspects.length ? 'failed' : ''}` },
    make('h1', {}, triage.summary),
    facts([
      ['Suspects', stacked(reasons)],
      ['Reading', triage.conclusion],
      [
        'Ranks',
        chips.length > 0 &&
          make(
            'div',
            { class: 'bar tight', id: 'ranks' },
            chips,
            make(
              'span',
              { class: 'faint' },
              `from ${triage.rank_source === 'notes' ? 'our notes' : triage.rank_source === 'mixed' ? 'our notes and the file names' : 'the file names'}`,
            ),
          ),
      ],
      [
        'No verdict',
        stacked(
          triage.unreadable.slice(0, 20).map((/** @type {Json} */ one) => `${memberName(one.member)}: ${one.reason}`),
        ),
      ],
    ]),
    make(
      'div',
      { id: 'buckets' },
      table(
        ['Bucket', 'Verdict', 'Signature', 'Seen', 'Example'],
        buckets.map((bucket, number) =>
          row([
            [swatch(number), counted(bucket.count, 'core'), bucket.known === false && make('strong', {}, ' new')],
            bucket.summary,
            code(bucket.signature.loose),
            stacked([
              [...new Set([bucket.first_time, bucket.last_time])].join(' to '),
              bucket.hosts.slice(0, 3).join(', ') + (bucket.hosts.length > 3 ? ', ...' : ''),
            ]),
            hasExample(number)
              ? link(String(memberName(bucket.example).split('/').pop()), () => open(number))
              : `${memberName(bucket.example)} (not in this page)`,
          ]),
        ),
      ),
    ),
  );
}
