// The selected trace or incident, docked under the page so that it is in sight wherever it was chosen.
import type {
  IncidentDetail,
  IncidentLink,
  Period,
  Quote,
  TraceDetail,
} from '../../../../server/src/protocol/overview';
import { formatCount } from '../../shared/counts';
import { button, type Child, element, redraw, withCode } from '../dom';
import { hasEditor, send } from '../host';
import type { PanelView } from '../../shared/panel-messages';
import { isIncident, type State, widened } from '../state';
import type { Store } from '../store';
import { paint, symbol } from '../symbols';
import { waterfall } from './waterfall';

const ZOOM_MARGIN = 0.15;
const MIN_ZOOM_MARGIN_MS = 250;

export function drawDetail(root: HTMLElement, { detail, selection }: State, store: Store): void {
  const subject = String(isIncident(detail) ? detail.key : detail?.place);
  const caveat = selection?.topic === 'trace' ? selection.caveat : undefined;
  redraw(root, [detail, caveat], () =>
    !detail ? [] : isIncident(detail) ? ofIncident(detail, store) : ofTrace(detail, caveat, store),
  );
  if (root.dataset.subject !== subject) root.scrollTop = 0;
  root.dataset.subject = subject;
}

function ofTrace(trace: TraceDetail, caveat: string | undefined, store: Store): Child[] {
  const { title, duration, client, shares } = trace;
  const hasTrace = trace.waterfall.bars.length > 0;
  const isOwnBlock = ({ place }: Quote): boolean => hasTrace && place === trace.place;
  const strip = shares.map(({ category, fraction }) => {
    const part = paint(element(`span.bar.${category}`), category);
    part.style.flexGrow = String(fraction);
    return part;
  });
  return [
    heading([element('h2', {}, title), element('strong.number', {}, duration)], store),
    caveat !== undefined && element('p.muted', {}, caveat),
    shares.length > 0 && element('div.strip', { 'aria-hidden': true }, ...strip),
    element(
      'ul.shares',
      { 'aria-label': 'Where the time went' },
      ...shares.map((share) =>
        element(
          'li',
          {},
          symbol(share.category),
          `${share.label} `,
          element('b', {}, share.duration),
          ` ${share.percent}`,
        ),
      ),
    ),
    ...trace.remarks.map((remark) => element('p.remark', {}, ...withCode(remark))),
    hasTrace && waterfall(trace.waterfall, { noun: 'step', onChoose: (place) => send({ type: 'reveal', place }) }),
    element(
      'dl.facts',
      {},
      ...trace.facts.map(({ name, value }) => element('div', {}, element('dt', {}, name), element('dd', {}, value))),
    ),
    ...trace.incidents.map((incident) => linkTo(incident, store)),
    element(
      'div.actions',
      {},
      zoomButton(trace.period, store),
      hasEditor() &&
        hasTrace &&
        button('secondary', 'Copy trace', () => send({ type: 'copy-trace', place: trace.place }), {
          title: 'Copy Trace as Markdown',
        }),
      client.value !== '' && viewButton('Open this client’s traces', { kind: 'client', client: client.value }),
    ),
    // A lone trace is on show in the editor.
    ...(hasEditor() && trace.evidence.every(isOwnBlock)
      ? []
      : trace.evidence.map((each) => quote(each, hasEditor() && (() => store.reveal(each.place))))),
  ];
}

function ofIncident(incident: IncidentDetail, store: Store): Child[] {
  const { key, title, severity, when, webhook, evidence, victims, checks, stall, cause, effects, moreEffects } =
    incident;
  const hasRequests = incident.waterfall.bars.length > 0;
  const cite = (line: IncidentDetail['evidence'][number]): HTMLElement => {
    const { request, label, place } = line;
    if (request === undefined && !hasEditor()) return quote(line, false);
    const show = (): void => (request === undefined ? store.reveal(place) : store.selectTrace(place));
    const link = button('link', request ?? label, show, { 'data-key': place });
    return request === undefined ? link : element('p.cited', {}, link, ' ', element('span.muted', {}, label));
  };
  const filterTable = (): void => store.filterBy({ incident: key }, { incidentTitle: title });
  return [
    heading([symbol(severity, severity), element('h2', {}, title), element('span.muted.when', {}, when)], store),
    element(
      'div.actions',
      {},
      zoomButton(incident.period, store),
      hasRequests && button('secondary', 'Filter to its requests', filterTable),
      viewButton('Open its lines', { kind: 'incident', key, title }),
      webhook !== undefined && viewButton('Open this webhook’s lines', { kind: 'webhook', webhook }),
    ),
    element('p.summary', {}, incident.summary.join(' ')),
    hasRequests &&
      waterfall(incident.waterfall, {
        noun: 'trace',
        band: stall,
        mayPack: true,
        onChoose: (place) => store.selectTrace(place),
      }),
    hasRequests &&
      stall &&
      element('p.key.muted', {}, 'Each bar is a request or an internal operation. The shaded band is the stall.'),
    incident.example !== undefined && element('p.example', {}, element('code', {}, incident.example)),
    cause && element('h3', {}, 'Caused by'),
    cause && linkTo(cause, store),
    checks.length > 0 && element('h3', {}, 'Check next'),
    element('ul.checks', {}, ...checks.map((check) => element('li', {}, ...withCode(check)))),
    victims.length > 0 && element('h3', {}, 'Who was hit'),
    victims.length > 0 && element('div.evidence', {}, ...victims.map(cite)),
    evidence.length > 0 && element('h3', {}, 'Evidence'),
    evidence.length > 0 && element('div.evidence', {}, ...evidence.map(cite)),
    effects.length > 0 && element('h3', {}, 'Effects'),
    ...effects.map((effect) => linkTo(effect, store)),
    moreEffects > 0 && element('p.muted', {}, `and ${formatCount(moreEffects)} more`),
  ];
}

function quote({ label, text, place }: Quote, onClick: (() => void) | false): HTMLElement {
  const name = onClick ? button('link', label, onClick, { 'data-key': place }) : element('span.muted', {}, label);
  const record = element('pre', {}, text);
  // JSON is for looking something up, and not for reading.
  const isFolded = text.startsWith('{');
  return element(
    'div.quote',
    {},
    name,
    isFolded ? element('details', {}, element('summary', {}, 'Raw JSON'), record) : record,
  );
}

function linkTo({ key, title, severity, place }: IncidentLink, store: Store): HTMLElement {
  const link = button('link', title, () => store.selectIncident(key, place), { 'data-key': key });
  return element('p', {}, symbol(severity, severity), link);
}

function heading(children: Child[], store: Store): HTMLElement {
  const close = button('icon.close', '×', () => store.select(undefined), {
    'aria-label': 'Close',
    title: 'Close (Escape)',
  });
  return element('div.detail-heading', {}, ...children, close);
}

function zoomButton(period: Period | undefined, store: Store): Child {
  if (!period) return false;
  const marginMs = Math.max(MIN_ZOOM_MARGIN_MS, (period.toMs - period.fromMs) * ZOOM_MARGIN);
  return button('secondary', 'Zoom to it', () => store.zoom(widened(period, marginMs)));
}

function viewButton(label: string, view: PanelView): Child {
  return (
    hasEditor() && button('secondary', label, () => send({ type: 'open-view', view }), { title: 'In a read-only view' })
  );
}
