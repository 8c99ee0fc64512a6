export { ByteInspector } from './ByteInspector';
export { type ByteRange, HexView } from './HexView';
export {
  bytesFromParams,
  bytesHref,
  type Handed,
  openInInspect,
  subjectFromParams,
} from './links';
