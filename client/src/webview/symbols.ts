// Each phase and each severity has a shape as well as a colour. The same paths serve the canvas and the page.
import type { Category, Severity } from '../../../server/src/protocol/overview';

/** Paths are drawn around the origin, within this distance of it. */
export const SYMBOL_RADIUS = 6;

const CIRCLE = 'M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z';
const TRIANGLE = 'M0-5.2L5.4 4.4H-5.4z';
const CROSS = 'M-5-3l2-2 3 3 3-3 2 2-3 3 3 3-2 2-3-3-3 3-2-2 3-3z';
const RING = `${CIRCLE}M-2.8 0a2.8 2.8 0 1 1 5.6 0a2.8 2.8 0 1 1-5.6 0z`;

export const SHAPES: Record<Category | Severity, string> = {
  'storage-write': CIRCLE,
  'storage-read': 'M-4-4h8v8h-8z',
  webhook: 'M0-5.5L5.5 0 0 5.5-5.5 0z',
  encode: 'M0 5.2L5.4-4.4H-5.4z',
  'cache-wait': 'M-4.5-4.5h9L1 0l3.5 4.5h-9L-1 0z',
  response: 'M5.2 0L-4.4 5.2V-5.2z',
  handler: 'M-1.6-5h3.2v3.4H5v3.2H1.6V5h-3.2V1.6H-5v-3.2h3.4z',
  mixed: 'M-4.5-4.5h9v9h-9zM-3-3v6l6-6z',
  unattributed: RING,
  error: CROSS,
  warning: TRIANGLE,
  info: 'M-1.3-5h2.6v2.4h-2.6zM-1.3-1.4h2.6V5h-2.6z',
};

const SVG = 'http://www.w3.org/2000/svg';

export function symbol(name: Category | Severity, label?: string): SVGElement {
  const svg = document.createElementNS(SVG, 'svg');
  svg.setAttribute('viewBox', [-1, -1, 2, 2].map((factor) => factor * SYMBOL_RADIUS).join(' '));
  svg.classList.add('symbol');
  paint(svg, name);
  svg.role = 'img';
  if (label === undefined) svg.ariaHidden = 'true';
  else svg.appendChild(document.createElementNS(SVG, 'title')).textContent = label;
  svg.appendChild(document.createElementNS(SVG, 'path')).setAttribute('d', SHAPES[name]);
  return svg;
}

/** The colours themselves are in the style sheet, by theme. */
export function paint<Node extends HTMLElement | SVGElement>(node: Node, name: Category | Severity): Node {
  node.style.setProperty('--colour', `var(--${name})`);
  return node;
}
