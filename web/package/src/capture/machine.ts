import type { StateMachine } from '../generated/transaction.js';
import { capture } from './module.js';

/** The states that a capture can tell apart for one group member, and the usual moves between them. */
export function memberStateMachine(): StateMachine {
  return capture.exports.member_machine();
}
