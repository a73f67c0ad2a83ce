import { causeOf } from '../../causes';
import { defineRules } from '../../../model/rule';

const CIPHER_ERROR =
  'no matching prefix found|no matching key was found|invalid padding on input|invalid PKCS7 data|message authentication failed|identity transformer tried to read encrypted data|output array was not large enough for encryption|the stored data (?:was shorter than|is not a multiple of)';
const KMS_CALL =
  'failed to (?:de|en)crypt DEK|failed get version from remote KMS|healthz check for KMS|kms plugin failed health check|got unexpected nil transformer';

/** `secrets`, from the key in etcd or from the name of the cache. */
function resourceOf(message: string): string {
  const key = /key \\*"\/[\w.-]+\/(?:([\w-]+\.[\w.-]+)\/)?([a-z0-9]+)\//.exec(message);
  if (key) return key[1] ? `${key[2]}.${key[1]}` : key[2];
  return /^cacher \(([a-z][\w.-]*)\)|storage\/cacher\.go:\/([\w-]+):/.exec(message)?.slice(1).find(Boolean) ?? '';
}

/** Messages about encryption at rest. Caches, informers and handlers all quote these errors. */
export const ENCRYPTION_RULES = defineRules([
  {
    code: 'kms-failure',
    severity: 'error',
    title: 'The KMS plugin could not be used',
    explanation:
      'Without its plugin the apiserver cannot read or write the resources that it encrypts, and is not ready.',
    checks: ['Check that the plugin runs on this node, and that its socket is mounted into the apiserver.'],
    // Version 1 passes the plugin's gRPC error on as it is. A plugin that answers a decryption with an error of its own was reached, so that is left to the next rule.
    pattern: new RegExp(
      `^"?failed to create connection to unix socket|unable to transform key \\S+ rpc error: code = (?:Unavailable|DeadlineExceeded)|(?!failed to decrypt DEK.*code = (?!Unavailable|DeadlineExceeded))(?:${KMS_CALL})(?!.*code = Canceled desc = context canceled)`,
    ),
    read: (_, message) => ({
      subject: /dial unix ([^\s:"]+)|unix socket: ([^\s,]+)/.exec(message)?.slice(1).find(Boolean),
      detail: causeOf(message).code,
    }),
    samples: [
      'E "failed to create connection to unix socket" err="dial unix /run/kms.sock: connect: no such file or directory" addr="/run/kms.sock"',
      'E failed to create connection to unix socket: /run/kms.sock, error: dial unix /run/kms.sock: connect: connection refused',
      'E "kms plugin failed health check probe" err="rpc error: code = DeadlineExceeded desc = context deadline exceeded" name="vault"',
    ],
  },
  {
    code: 'decryption-failure',
    severity: 'error',
    title: 'Stored objects could not be decrypted',
    explanation: 'No key in the encryption configuration fits. One such object fails every list of its resource.',
    checks: ['Put the provider and key that wrote these objects back into --encryption-provider-config.'],
    pattern: new RegExp(`unable to transform key|^"failed to decrypt data"|failed to decrypt DEK|${CIPHER_ERROR}`),
    read: (_, message) => ({
      subject: resourceOf(message),
      detail: /no matching prefix|identity transformer/.test(message)
        ? 'provider'
        : /decrypt DEK|rpc error/.test(message)
          ? 'kms'
          : 'key',
    }),
    samples: [
      'E cacher (secrets): unexpected ListAndWatch error: failed to list *core.Secret: unable to transform key "/registry/secrets/shop/db": no matching prefix found; reinitializing...',
      'E "failed to decrypt data" err="invalid padding on input"',
    ],
  },
]);
