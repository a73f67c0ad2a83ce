// Elements are made from nodes and strings, never from markup, so log text stays text.

export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

/** `tag` can carry classes, as in `span.muted.small`. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag | `${Tag}.${string}`,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const [name, ...classes] = tag.split('.');
  const node = document.createElement(name as Tag);
  node.classList.add(...classes);
  for (const [attribute, value] of Object.entries(attributes))
    if (value !== undefined) node.setAttribute(attribute, String(value));
  node.append(...present(children));
  return node;
}

/** `data-key` names a control across redraws, and is its text unless given. */
export function button(kind: string, label: Child | Child[], onClick: () => void, more: Attributes = {}): HTMLElement {
  const node = element(`button.${kind}`, { type: 'button', ...more }, ...[label].flat());
  node.dataset.key ??= node.textContent;
  node.addEventListener('click', (event) => {
    event.stopPropagation();
    if (node.ariaDisabled !== 'true') onClick();
  });
  return node;
}

const drawnFrom = new WeakMap<Element, string>();

/** Fills `parent` anew if `inputs` have changed, and hands the focus to the control that replaces the focused one. */
export function redraw(parent: HTMLElement, inputs: unknown, draw: () => Child[]): void {
  const signature = JSON.stringify(inputs) ?? '';
  if (drawnFrom.get(parent) === signature) return;
  drawnFrom.set(parent, signature);
  const focused = document.activeElement;
  const hadFocus = focused instanceof HTMLElement && parent.contains(focused) && document.hasFocus();
  parent.replaceChildren(...present(draw()));
  if (!hadFocus || focused.isConnected) return;
  const controls = Array.from(parent.querySelectorAll<HTMLElement>('[data-key]'));
  (controls.find(({ dataset }) => dataset.key === focused.dataset.key) ?? controls.at(0))?.focus({
    preventScroll: true,
  });
}

/** Makes a list one stop for Tab, with the arrow keys, Home and End moving between its items. */
export function moveWithArrows(items: HTMLElement[], current = 0): void {
  items.forEach((item, at) => {
    item.tabIndex = at === Math.max(0, current) ? 0 : -1;
    item.addEventListener('focus', () => items.forEach((other) => (other.tabIndex = other === item ? 0 : -1)));
    item.addEventListener('keydown', (event) => {
      const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: items.length - 1 }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      items[to]?.focus();
    });
  });
}

function present(children: Child[]): (Node | string)[] {
  return children.filter((child) => child !== false && child !== undefined);
}

/** A check quotes commands in backticks. */
export function withCode(text: string): (Node | string)[] {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? element('code', {}, part) : part));
}
