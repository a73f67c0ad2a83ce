import type { Calendar } from '../../case/calendar';
import type { Incident } from '../../model/incident';
import type { SlowDisks } from '../etcd/slow-disks';
import { GET_ETCD_LOG } from '../traffic/other-logs';
import { stallCauseOf } from './causes';
import type { StallFacts } from './find';
import { isWorrying } from './leases';

/** etcd logs a sync from 1 s, and a write can wait for two. */
const MIN_LOGGED_STALL_MS = 2000;

export function checks(stall: Incident<StallFacts>, calendar: Calendar): string[] {
  const { victims, mayHaveTracesOff } = stall.facts;
  return [
    ...checksOfDisk(stall.facts.slowDisks),
    ...(stallCauseOf(stall.cause)?.checks ?? checksWithoutCause(stall, calendar)),
    victims?.leaseConcern !== undefined &&
      isWorrying(victims.leaseConcern) &&
      "Check the logs of the leases' holders for a lost leader election.",
    mayHaveTracesOff && 'Add the audit log, or turn traces on with --vmodule=trace=2, to see which requests wait.',
  ].filter((check) => check !== false);
}

function checksOfDisk(disks: SlowDisks | undefined): string[] {
  if (!disks) return [];
  const folder =
    disks.dataDir !== undefined && /^\/[\w./-]+$/.test(disks.dataDir) ? disks.dataDir : "etcd's data directory";
  return [
    `On ${disks.name || "etcd's host"}, run \`iostat -x 1\` for the latency of the disk that holds ${folder}, and \`pidstat -d 1\` for what else writes to it.`,
  ];
}

function checksWithoutCause({ startMs, endMs, facts }: Incident<StallFacts>, calendar: Calendar): string[] {
  if (facts.storageLog === 'kine')
    return [
      'Check the disk, the size and the locks of the database behind kine: "Slow SQL" does not say which it was.',
    ];
  if (facts.storageLog === 'etcd' && endMs - startMs < MIN_LOGGED_STALL_MS) {
    return [
      "Look at etcd_disk_wal_fsync_duration_seconds: a disk can cause a stall this short without a line in etcd's log.",
      "Check the network between the apiserver and etcd, and whether etcd's process or host was starved of CPU.",
    ];
  }
  if (facts.storageLog === 'etcd') {
    return [
      'etcd logged no slow sync, election or defragmentation then. Check the network between the apiserver and etcd, ' +
        "and whether etcd's process or host was starved of CPU or frozen.",
      'A sync is logged only from 1 s, so also look at etcd_disk_wal_fsync_duration_seconds.',
    ];
  }
  return [
    `Read etcd's log around ${calendar.timeOf(startMs, 's')} for "slow fdatasync" and elections. ${GET_ETCD_LOG}`,
    "Check etcd's fsync latency, the network to it and the host's CPU: this log shows that storage was late, not why.",
  ];
}

/** " because etcd lost its leader", or nothing. */
export function because(code: string | null): string {
  const cause = stallCauseOf(code);
  return cause ? ` because ${cause.words}` : '';
}
