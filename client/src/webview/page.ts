import type { Period } from '../../../server/src/protocol/overview';
import { drawDetail } from './detail/pane';
import { element } from './dom';
import { connect, type Host, send } from './host';
import { drawEpisodes } from './sections/episodes';
import { Filters } from './sections/filters';
import { drawHeader, drawNotes, drawVerdict } from './sections/headline';
import { drawPlaceholder, isWaiting, needsPlaceholder } from './sections/placeholder';
import { drawTop } from './sections/top';
import { drawTotals } from './sections/totals';
import { drawTraceCaption, drawTraceTable } from './sections/trace-table';
import type { State } from './state';
import { Store } from './store';
import { TimelineSection } from './timeline/section';

let host: Host;
let savedZoom: Period | undefined;
const store = new Store(render);
const timeline = new TimelineSection(store);
const filters = new Filters(store);
const header = element('header.masthead');
const placeholder = element('div.placeholder', { role: 'status' });
const [verdict, notes] = [element('div'), element('div.notes')];
const episodes = element('div.episodes', { role: 'group', 'aria-label': 'Episodes' });
const summary = element('section.verdict', { 'aria-label': 'Verdict' }, verdict, episodes, notes);
const [caption, totals, table] = [element('div.heading'), element('div.totals'), element('div.trace-table')];
const traces = element('section.traces', { 'aria-label': 'Slow requests' }, caption, filters.root, totals, table);
const top = element('section.top', { 'aria-label': 'Top requests' });
const content = element('div.content', {}, summary, timeline.root, top, traces);
const detail = element('aside.detail', { 'aria-label': 'Selection' });
const main = element('main', {}, header, placeholder, content);

function render(state: State): void {
  if (state.filter.period !== savedZoom) host.save({ zoom: (savedZoom = state.filter.period) });
  const isBusy = state.isBusy || isWaiting(state);
  if (!isBusy && main.ariaBusy === 'true') requestAnimationFrame(markDrawn);
  main.ariaBusy = String(isBusy);
  content.hidden = needsPlaceholder(state);
  placeholder.hidden = !content.hidden;
  detail.hidden = content.hidden || !state.detail;
  drawHeader(header, state);
  if (content.hidden) return drawPlaceholder(placeholder, state, store);

  drawVerdict(verdict, state, store);
  drawEpisodes(episodes, state, store);
  drawNotes(notes, state, store);
  timeline.draw(state);
  traces.hidden = state.headline?.traces === 0;
  drawTraceCaption(caption, state);
  filters.draw(state);
  drawTotals(totals, state, store);
  drawTraceTable(table, state, store);
  drawTop(top, state, store);
  drawDetail(detail, state, store);
}

/** For the benchmark, and for the browser's profiler. */
function markDrawn(): void {
  performance.clearMarks('drawn');
  performance.mark('drawn');
}

document.addEventListener('keydown', (event) => {
  if (event.key === 'Escape' && !(event.target instanceof HTMLInputElement)) store.select(undefined);
});
// The detail takes room from the page above it, and must not cover what was just clicked there.
new ResizeObserver(() => {
  if (document.hasFocus() && main.contains(document.activeElement))
    document.activeElement?.scrollIntoView({ block: 'nearest' });
}).observe(detail);

export function showPage(given: Host): void {
  host = given;
  connect(host, (message) => {
    if (message.type === 'status') store.useStatus(message.status, message.wasReplaced);
    else if (message.type === 'name') store.useName(message.name);
    else store.select({ topic: 'trace', place: message.place });
  });
  document.body.append(element('div.progress'), main, detail);
  store.filterBy({ period: host.saved?.zoom });
  send({ type: 'loaded' });
}
