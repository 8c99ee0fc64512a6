import { invalidValue } from './errors.js';

/** Checks an argument that says which way bytes travel. */
export function isRequest(direction: unknown): boolean {
  if (direction !== 'request' && direction !== 'response') {
    throw invalidValue('direction', '"request" or "response"', direction);
  }
  return direction === 'request';
}
