import type { Incident } from '../../model/incident';
import { KUBEADM_CERTIFICATES, showCertificate } from '../failures';
import { findFlag, onHost, showListener } from '../platform';
import type { MemberFailure } from './find';

const DAMAGED_DATA =
  /\bwal\b|snap|\bdb\b|bolt|page|crc|corrupt|tocommit|out of range \[last|consistent index|already been bootstrapped/i;

export function checks({ cause, subject, facts }: Incident<MemberFailure>): string[] {
  const { platform, readLog, status, address, id } = facts.commands;
  const who = subject ?? 'the member';
  const replace =
    `If most other members are well (${status}), replace ${who}: \`etcdctl member remove ${id}\`, move its data ` +
    'directory away, `etcdctl member add`, and start it with --initial-cluster-state=existing.';
  const restore = 'If it is the only member, keep a copy of the data directory and run `etcdutl snapshot restore`.';
  const certificate = showCertificate(address);
  switch (cause) {
    case 'crash':
    case 'config': {
      const port = /:(\d+): bind: address already in use/.exec(facts.reason)?.[1];
      if (port) return [`Find what holds the port with ${showListener(platform, port)}.`];
      if (DAMAGED_DATA.test(facts.reason)) return [`Its data is lost or damaged. ${replace}`, restore];
      return cause === 'config'
        ? [`Correct what the error names. To find it, run ${findFlag(platform, 'etcd', wordIn(facts.reason))}.`]
        : [
            `Read the lines before the exit with ${readLog}, and search etcd's issues for the error and its version.`,
            replace,
          ];
    }
    case 'no-space':
      return [
        `Free space on the disk that holds etcd's data directory: ${onHost(platform, 'df -h')} shows which is full.`,
      ];
    case 'removed':
      return [
        `If ${who} is no longer wanted, stop etcd there. Otherwise move its data directory away, run \`etcdctl member add\`, and start it with --initial-cluster-state=existing.`,
      ];
    case 'cluster-mismatch':
      return [`Stop ${who} before a client writes to it: it is a cluster of its own.`, replace];
    case 'certificate-date':
      return [
        `Read the dates of ${who}'s peer certificate with ${certificate}, and check the clocks.`,
        KUBEADM_CERTIFICATES,
      ];
    case 'certificate-name':
      return [`The address of ${who} must be among the names that ${certificate} prints.`];
    case 'certificate-trust':
    case 'certificate-rejected':
      return [
        `The issuer that ${certificate} prints must be in every member's --peer-trusted-ca-file, and its dates valid.`,
      ];
    case 'tls':
      return ['Check that all members agree on http or https in their peer URLs: `etcdctl member list`.'];
    default:
      return [
        ['refused', 'dropped', ''].includes(facts.connection) && !facts.wasCutOff
          ? `Find out why etcd ${facts.isOngoing ? 'is' : 'was'} not running: read its last lines with ${readLog}.`
          : `Check that the host of ${who} is up, and that its peers reach it: \`nc -vz ${address.replace(':', ' ')}\`.`,
        `Check that the others are well with ${status}. Stop none of them while ${who} is away.`,
      ];
  }
}

/** The flag that an error names, or else the host or file. */
function wordIn(reason: string): string {
  return /(?:--| -)(\w[\w-]+)|\/\/([\w.-]+)|\/([\w.-]+): /.exec(reason)?.slice(1).join('') ?? 'etcd';
}
