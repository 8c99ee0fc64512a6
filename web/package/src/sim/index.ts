export type { DeliveredRecord, LogFile, RunActor, SimEvent, SimRecord } from '../generated/sim.js';
export { CodecError } from '../runtime/errors.js';
export { fork, withFault, withMove, withParams } from './edits.js';
export { exportCapture, exportLogs } from './files.js';
export { groupStateMachine, producerStateMachine } from './machines.js';
export { init } from './module.js';
export { lesson, lessonNames, type Params, type Run, runLesson, runScenario } from './run.js';
export type { Actor, EventPattern, Fault, Measure, Param, ParamValue, Scenario, Step } from './scenario.js';
export { type BatchStatus, type EventOf, type LogState, stateAt, type WorldState } from './state.js';
