export { ByteInspector } from './ByteInspector';
export { type ByteRange, HexView } from './HexView';
export {
  bytesFromParams,
  bytesHref,
  type Handed,
  inspectHref,
  openInInspect,
  subjectFromParams,
} from './links';
