export interface ArchiveMember {
  /** Inside the archive. Nothing is ever opened or written by it. */
  path: string;
  /** It can be called once, and only until the next member is asked for. A link has none. */
  open?(): Promise<AsyncIterable<Buffer>>;
}
