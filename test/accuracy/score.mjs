// Scores a report against the faults that were injected while its log was recorded.

/** How each injected fault must be named. */
const CAUSE_OF_FAULT = {
  'connection-refused': 'refused',
  'service-not-found': 'service-missing',
  'no-endpoints': 'no-endpoints',
  'x509-unknown-authority': 'certificate-trust',
  'x509-wrong-name': 'certificate-name',
  'http-500': 'http-status',
  malformed: 'bad-reply',
  eof: 'dropped',
  reset: 'dropped',
  timeout: 'timeout',
};

const timeOfDayMs = (time) => Date.parse(`1970-01-01T${/\d\d:\d\d:\d\d\.\d+/.exec(time)[0]}Z`);
const intervalOf = ({ start, end }) => [timeOfDayMs(start), timeOfDayMs(end)];
const overlapOf = ([a, b], [c, d]) => (Math.min(b, d) - Math.max(a, c)) / (Math.max(b, d) - Math.min(a, c));

export function score(report, truth) {
  const injected = (kind) => truth.injections.filter((fault) => fault.kind === kind);
  const found = (kind) => report.incidents.filter((incident) => incident.kind === kind);
  const stalls = injected('etcd-stall').map(intervalOf);
  const windows = found('storage-stall').map(intervalOf);
  const failing = injected('webhook').filter((fault) => fault.cause in CAUSE_OF_FAULT);
  const isNamed = ({ webhook, cause }) =>
    found('webhook-outage').some(
      ({ subject, causes }) => subject === webhook && causes.includes(CAUSE_OF_FAULT[cause]),
    );
  const hasTraces = report.counts.traces > 0;
  return {
    stalls: hasTraces ? stalls.length : 0,
    overlaps: hasTraces
      ? stalls
          .map((stall) => Math.max(...windows.map((window) => overlapOf(stall, window))))
          .filter((overlap) => overlap > 0)
      : [],
    untracedStalls: hasTraces ? 0 : stalls.length,
    untracedFound: hasTraces
      ? 0
      : stalls.filter((stall) => windows.some((window) => overlapOf(stall, window) >= 0)).length,
    inventedStalls: windows.filter((window) => stalls.every((stall) => overlapOf(stall, window) < 0)).length,
    failingWebhooks: failing.length,
    namedWebhooks: failing.filter(isNamed).length,
    inventedOutages: found('webhook-outage').filter(
      ({ subject }) => !failing.some(({ webhook }) => webhook === subject),
    ).length,
    wrongRestarts: Math.abs(found('restart').length - injected('apiserver-restart').length),
    alarmsWhenHealthy:
      truth.injections.length > 0
        ? 0
        : [...report.incidents, ...report.findings].filter(({ severity }) => severity !== 'info').length,
  };
}

export function total(scores) {
  const overlaps = scores.flatMap((one) => one.overlaps).sort((a, b) => a - b);
  const sums = Object.keys(scores[0]).map((key) => [key, scores.reduce((sum, one) => sum + one[key], 0)]);
  return {
    ...Object.fromEntries(sums.filter(([key]) => key !== 'overlaps')),
    foundStalls: overlaps.length,
    medianOverlap: overlaps[overlaps.length >> 1],
  };
}

export function misses(totals) {
  const targets = {
    'at least 95% of traced stalls found': totals.foundStalls >= 0.95 * totals.stalls,
    'no stall invented': totals.inventedStalls === 0,
    'a median overlap of 0.9': totals.stalls === 0 || totals.medianOverlap >= 0.9,
    'every failing webhook named with its cause': totals.namedWebhooks === totals.failingWebhooks,
    'no outage invented': totals.inventedOutages === 0,
    'every restart and no other': totals.wrongRestarts === 0,
    'nothing above info on a healthy run': totals.alarmsWhenHealthy === 0,
  };
  return Object.keys(targets).filter((target) => !targets[target]);
}
