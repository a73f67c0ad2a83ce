import { eachRow, type Work } from '../work';

/**
 * Takes back what reading one chapter changed. It restores plain objects and maps to any depth, and cuts lists and sets
 * back to their length, so those may only grow. It does not look inside them, or inside an instance of another class.
 */
export class Journal {
  private undos: (() => void)[] | undefined;

  constructor(isKept: boolean) {
    this.undos = isKept ? [] : undefined;
  }

  get isKept(): boolean {
    return this.undos !== undefined;
  }

  /** Returns `state`, which may then be changed. */
  open<State extends object>(state: State): State {
    if (this.undos) this.remember(state);
    return state;
  }

  /** The same for one entry of a map that may be large. */
  entry<Key, State extends object>(map: Map<Key, State>, key: Key, create: () => State): State {
    const known = map.get(key);
    if (known) return this.open(known);
    const created = create();
    map.set(key, created);
    this.onUndo(() => map.delete(key));
    return created;
  }

  /** Adds each list to the one that `map` has for its key. */
  *extend<Key, Item>(map: Map<Key, Item[]>, lists: Iterable<[Key, readonly Item[]]>): Work<void> {
    for (const [key, items] of lists) {
      const list = this.entry(map, key, () => []);
      yield* eachRow(items.length, (at) => list.push(items[at]));
    }
  }

  onUndo(undo: () => void): void {
    this.undos?.push(undo);
  }

  undo(): void {
    for (const undo of this.undos?.reverse() ?? []) undo();
    this.forget();
  }

  forget(): void {
    this.undos = undefined;
  }

  private remember(state: unknown): void {
    if (Array.isArray(state)) {
      const { length } = state;
      this.onUndo(() => (state.length = length));
    } else if (state instanceof Set) {
      const { size } = state;
      this.onUndo(() => [...state].slice(size).forEach((item) => state.delete(item)));
    } else if (state instanceof Map) {
      const entries = new Map(state);
      this.onUndo(() => {
        state.clear();
        entries.forEach((value, key) => state.set(key, value));
      });
      entries.forEach((value) => this.remember(value));
    } else if (state?.constructor === Object) {
      const fields = { ...state };
      this.onUndo(() => Object.assign(state, fields));
      Object.values(fields).forEach((value) => this.remember(value));
    }
  }
}
