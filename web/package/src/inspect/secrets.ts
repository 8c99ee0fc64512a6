import type { Secret } from '../generated/inspect.js';

/**
 * Replaces the secret fields of a decoded body with `{ masked: LENGTH }`, which no encoder accepts.
 * Returns how many it replaced.
 */
export function maskSecrets(body: unknown, secrets: readonly Secret[]): number {
  let masked = 0;
  for (const { path, start, end } of secrets) {
    const steps = path.match(/\w+/g) ?? [];
    const last = steps.pop();
    const owner = steps.reduce((value, step) => (value as Record<string, unknown>)?.[step], body);
    if (last === undefined || typeof owner !== 'object' || owner === null || !(last in owner)) continue;
    Object.assign(owner, { [last]: { masked: end - start } });
    masked++;
  }
  return masked;
}
