// What the page takes to read and search values. It is not public.
export type { Delivery } from '../generated/groups.js';
export { type RegisteredSchema, registryOf, storedSchemas } from '../payload/registry.js';
export { isPayload, payloadOf } from '../payload/spans.js';
export { formatText, problemText, readingText } from '../payload/text.js';
export type * from '../payload/types.js';
export { schemaText, Values } from '../payload/values.js';
export { deliveryOf, deliveryText, statusText } from './delivery.js';
export { storedGroup } from './group.js';
export { parseCondition, parseTime, TIME_FORMS } from './query.js';
export { caveatsOf, headlineOf } from './report.js';
export { Search, type SearchOptions } from './search.js';
export { storedSubjects } from './stored.js';
export { subjectName } from './subject.js';
