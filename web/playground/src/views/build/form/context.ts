import type { CodecError, VersionRange } from 'kafka-xray';
import { createContext } from 'react';
import type { Field } from '../fields';

interface FormFacts {
  version: number;
  /** The message's versions, which a field need not repeat. */
  versions?: VersionRange;
  /** Whose help text describes the fields. */
  owner: string;
  /** Whether structs have a tagged section. */
  isFlexible: boolean;
  error?: CodecError;
}

export const FormContext = createContext<FormFacts>({ version: 0, owner: '', isFlexible: false });

export interface EditorProps<Value = unknown> {
  field: Field;
  /** As the codec writes it in an error. */
  path: string;
  value: Value;
  onChange: (value: unknown) => void;
}
