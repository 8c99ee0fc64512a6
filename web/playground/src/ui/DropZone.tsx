import { type DragEvent, type ReactNode, useRef, useState } from 'react';
import { classes } from '../lib/classes';
import { messageOf } from '../lib/errors';
import { Button, type ButtonLook } from './Button';
import { chosenFiles, type DroppedFile, droppedFiles } from './dropped-files';
import { Icon } from './Icon';

interface Props {
  title: string;
  hint?: ReactNode;
  directories?: boolean;
  multiple?: boolean;
  compact?: boolean;
  onFiles: (files: DroppedFile[]) => void;
  children?: ReactNode;
}

export function DropZone(props: Props) {
  const { title, hint, directories, multiple = directories, compact, onFiles, children } = props;
  const [over, setOver] = useState(false);
  const [problem, setProblem] = useState<string>();

  function accept(files: DroppedFile[]) {
    if (files.length === 0) return setProblem('There are no files in that.');
    if (files.length > 1 && !multiple) return setProblem('Drop one file at a time.');
    setProblem(undefined);
    onFiles(files);
  }

  function hover(event: DragEvent) {
    event.preventDefault();
    setOver(true);
  }

  function drop(event: DragEvent) {
    event.preventDefault();
    setOver(false);
    droppedFiles(event.dataTransfer).then(accept, (error) => setProblem(messageOf(error)));
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the buttons inside do the same by keyboard
    <div
      className={classes('drop-zone', compact && 'drop-zone-compact', over && 'drop-zone-over')}
      onDragOver={hover}
      onDragLeave={() => setOver(false)}
      onDrop={drop}
    >
      <Icon name="upload" size={compact ? 16 : 24} />
      <div className="drop-zone-text">
        <strong>{title}</strong>
        {hint && <div className="muted small">{hint}</div>}
        {problem && (
          <p role="alert" className="field-error">
            {problem}
          </p>
        )}
      </div>
      <div className="row">
        <FileButton icon="file" multiple={multiple} onFiles={accept}>
          {multiple ? 'Choose files' : 'Choose a file'}
        </FileButton>
        {directories && (
          <FileButton icon="folder" directory onFiles={accept}>
            Choose a directory
          </FileButton>
        )}
        {children}
      </div>
    </div>
  );
}

interface FileButtonProps extends ButtonLook {
  multiple?: boolean;
  directory?: boolean;
  onFiles: (files: DroppedFile[]) => void;
  children: ReactNode;
}

/** A button that opens the browser's file chooser. */
export function FileButton({ multiple, directory, onFiles, ...rest }: FileButtonProps) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button onClick={() => input.current?.click()} {...rest} />
      <input
        ref={input}
        type="file"
        hidden
        multiple={multiple}
        {...(directory && { webkitdirectory: '' })}
        onChange={({ currentTarget }) => {
          const files = chosenFiles(currentTarget.files);
          // Otherwise choosing the same file again would go unnoticed.
          currentTarget.value = '';
          onFiles(files);
        }}
      />
    </>
  );
}
