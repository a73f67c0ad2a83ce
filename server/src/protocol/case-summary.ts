// What the side bar shows of a case, or of a single log.
import { RequestType } from 'vscode-languageserver-protocol';
import type { Health, IncidentLink, Offset } from './overview';

/** A row that opens a place. */
export interface SummaryLink {
  label: string;
  description: string;
  place: Offset;
}

export interface SummaryIncident extends IncidentLink {
  /** Its first record in each file. Empty if the case has only one. */
  evidence: SummaryLink[];
}

/** Incidents of one kind, the most harmful first. `more` of them are not listed. */
export interface SummaryGroup {
  name: string;
  incidents: SummaryIncident[];
  more: number;
}

export interface SummaryEpisode {
  title: string;
  headline: string;
  health: Health;
  state: 'over' | 'ongoing' | 'unclear';
  when: string;
  cause: SummaryIncident;
  effects: SummaryGroup[];
  repeats?: SummaryGroup;
  checks: string[];
}

export interface CaseSummary {
  health: Health;
  headline: string;
  /** The worst first. */
  episodes: SummaryEpisode[];
  moreEpisodes: number;
  /** The paths of the folders or files to open one by one, where the case may have joined several clusters or runs. */
  parts: string[];
  /** `name` is empty where nothing tells whose the files are. */
  nodes: { name: string; files: (SummaryLink & { path: string })[] }[];
  /** What was passed over, what is missing, and what the logs cannot show. */
  notices: { text: string; place?: Offset; changesMeaning: boolean }[];
}

/** Client to server. Null if the log is not analysed. */
export const CaseSummaryRequest = new RequestType<{ uri: string }, CaseSummary | null, void>(
  'apiserverLog/case/summary',
);

/** Client to server: the paths of the audit and etcd logs in the folder of an apiserver's log. */
export const NeighboursRequest = new RequestType<{ uri: string }, string[], void>('apiserverLog/case/neighbours');
