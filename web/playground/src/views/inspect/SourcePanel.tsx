import type { ClipboardEvent, DragEvent } from 'react';
import { formatBytes, spellOverrides } from '../../lib/format';
import { DropZone, Select, TextArea } from '../../ui';
import { type Example, LONGEST_TEXT, type Source } from './source';

interface Props {
  source: Source;
  examples: Example[];
  /** Shown in place of the text. */
  hiddenBecause?: string;
  onChange: (source: Source) => void;
}

const FORMS =
  'Paste hex, a hex dump, base64, a string literal, a list of numbers, or a log line with one in it';

export function SourcePanel({ source, examples, hiddenBecause, onChange }: Props) {
  const openFile = (file: File) => onChange({ text: '', file });
  const openText = (text: string) =>
    text.length > LONGEST_TEXT
      ? openFile(new File([text], 'Pasted text'))
      : onChange({ text, isTyped: true });

  function onPaste(event: ClipboardEvent) {
    const text = event.clipboardData.getData('text/plain');
    // Nobody means to paste into the middle of the example.
    if (text.length <= LONGEST_TEXT && source.example === undefined) return;
    event.preventDefault();
    openText(text);
  }

  function onDrop(event: DragEvent) {
    const [file] = event.dataTransfer.files;
    if (!file) return;
    event.preventDefault();
    openFile(file);
  }

  const { file } = source;
  const standIn = file ? `${spellOverrides(file.name)}, ${formatBytes(file.size)}` : hiddenBecause;
  return (
    <div className="inspect-source">
      <TextArea
        label={FORMS}
        mono
        rows={4}
        value={hiddenBecause ? '' : source.text}
        placeholder={standIn || '00 00 00 2b 00 16 00 04 …'}
        onChange={openText}
        onPaste={onPaste}
        onDrop={onDrop}
      />
      <div className="inspect-openers">
        <Select
          label="Or open a frame recorded from a real broker"
          value={source.example ?? -1}
          onChange={(index) => examples[index] && onChange(examples[index].source)}
          options={[
            { value: -1, label: 'Choose…' },
            ...examples.map(({ label }, value) => ({ value, label })),
          ]}
        />
        <DropZone compact title="Or drop a file" onFiles={([dropped]) => dropped && openFile(dropped.file)} />
      </div>
    </div>
  );
}
