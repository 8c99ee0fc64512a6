import { checkKeys } from '../runtime/options.js';
import { checkArgument } from './arguments.js';
import { invalidConfig } from './errors.js';
import { parseServers } from './network/address.js';
import { Pool } from './network/pool.js';
import type { Client } from './operation.js';
import type { AdminOptions, SaslOptions, TlsOptions } from './types.js';

const DEFAULT_TIMEOUT_MS = 60_000;
const DEFAULT_REQUEST_TIMEOUT_MS = 30_000;

export const MECHANISMS: readonly SaslOptions['mechanism'][] = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'];

const PLAIN_OPTIONS = ['clientId', 'timeoutMs', 'requestTimeoutMs', 'onRetry'] as const;

/** Checks the options and fills in their defaults. */
export function toClient(options: AdminOptions): Client {
  checkKeys(options, ['bootstrapServers', 'tls', 'sasl', ...PLAIN_OPTIONS], 'options');
  const { bootstrapServers, tls, sasl, ...plain } = options;
  checkArgument(plain, 'options', [], [...PLAIN_OPTIONS]);
  const { clientId = 'kafka-xray', requestTimeoutMs = DEFAULT_REQUEST_TIMEOUT_MS, onRetry } = plain;
  const { timeoutMs = Math.max(DEFAULT_TIMEOUT_MS, requestTimeoutMs) } = plain;
  const pool = new Pool({
    clientId,
    requestTimeoutMs,
    tls: tls ? checkTls(tls === true ? {} : tls) : undefined,
    sasl: sasl && checkSasl(sasl),
  });
  return { pool, contacts: parseServers(bootstrapServers), timeoutMs, onRetry };
}

// These two word their own errors, since the shared checks would show the value.
function checkTls(tls: TlsOptions): TlsOptions {
  if (typeof tls !== 'object') throw invalidConfig('tls must be true or an object');
  checkKeys(tls, ['ca', 'cert', 'key', 'passphrase', 'verifyHostname'], 'tls');
  for (const key of ['ca', 'cert', 'key', 'passphrase'] as const) {
    if (!['string', 'undefined'].includes(typeof tls[key]))
      throw invalidConfig(`tls.${key} must be a string`);
  }
  if (!tls.cert !== !tls.key) throw invalidConfig('tls.cert and tls.key must be given together');
  return { ...tls };
}

function checkSasl(sasl: SaslOptions): SaslOptions {
  if (typeof sasl !== 'object') throw invalidConfig('sasl must be an object');
  checkKeys(sasl, ['mechanism', 'username', 'password', 'delegationToken'], 'sasl');
  if (!MECHANISMS.includes(sasl.mechanism)) {
    throw invalidConfig(`sasl.mechanism must be one of ${MECHANISMS.join(', ')}`);
  }
  for (const key of ['username', 'password'] as const) {
    if (typeof sasl[key] !== 'string' || !/^[^\0]+$/.test(sasl[key])) {
      throw invalidConfig(`the SASL ${key} must be a string that is not empty and has no NUL`);
    }
  }
  return { ...sasl };
}
