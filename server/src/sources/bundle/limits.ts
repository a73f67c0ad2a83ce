import { InputError } from '../bytes';

/** docs/getting-logs.md states them. */
export const BUNDLE_LIMITS = {
  members: 200_000,
  /** Archives inside each other, the outermost included. */
  nesting: 3,
  expandedBytes: 20e9,
  /** Logs shrink to a tenth, or a hundredth if they repeat themselves. Only filler shrinks further. */
  expansion: 500,
  /** Below this, any expansion is harmless. */
  smallBytes: 1e9,
};

export type BundleLimits = typeof BUNDLE_LIMITS;

const count = (value: number): string => value.toLocaleString('en-US');

/** Counts a bundle against its limits. Sizes are counted as members declare them, before anything is unpacked. */
export class Allowance {
  members = 0;
  private packedBytes = 0;
  private expandedBytes = 0;

  constructor(private readonly limits: BundleLimits) {}

  addMember(): void {
    if (++this.members > this.limits.members)
      throw new InputError(
        `holds more than the limit of ${count(this.limits.members)} files; name the folder that has the logs`,
      );
  }

  /** `depth` is 1 for an archive that lies on the disk. */
  addArchive(depth: number, bytes: number): void {
    if (depth > this.limits.nesting)
      throw new InputError(
        `holds archives nested deeper than the limit of ${this.limits.nesting}; unpack the outer ones first`,
      );
    if (depth === 1) this.packedBytes += bytes;
  }

  addExpanded(bytes: number): void {
    const { expandedBytes, expansion, smallBytes } = this.limits;
    this.expandedBytes += bytes;
    const limit =
      this.expandedBytes > expandedBytes
        ? `${count(expandedBytes / 1e9)} GB`
        : this.expandedBytes > Math.max(smallBytes, expansion * this.packedBytes)
          ? `${expansion} times its size`
          : undefined;
    if (limit) throw new InputError(`expands to more than the limit of ${limit}; unpack the logs and name them`);
  }
}
