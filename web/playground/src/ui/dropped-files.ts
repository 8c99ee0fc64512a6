export interface DroppedFile {
  /** The file's name, after the names of the dropped directories that hold it. */
  path: string;
  file: File;
}

export function chosenFiles(files: FileList | null): DroppedFile[] {
  return Array.from(files ?? [], (file) => ({ path: file.webkitRelativePath || file.name, file }));
}

/** Call this during the drop event: the browser empties the transfer as soon as it ends. */
export async function droppedFiles(transfer: DataTransfer): Promise<DroppedFile[]> {
  const entries = Array.from(transfer.items, (item) => item.webkitGetAsEntry()).filter(
    (entry) => entry !== null,
  );
  if (!entries.some((entry) => entry.isDirectory)) return chosenFiles(transfer.files);
  return filesUnder(entries);
}

async function filesUnder(entries: FileSystemEntry[]): Promise<DroppedFile[]> {
  const found = await Promise.all(
    entries.map(async (entry) => {
      if (entry.isDirectory) return filesUnder(await childrenOf(entry as FileSystemDirectoryEntry));
      const file = await new Promise<File>((resolve, reject) =>
        (entry as FileSystemFileEntry).file(resolve, reject),
      );
      return [{ path: entry.fullPath.replace(/^\//, ''), file }];
    }),
  );
  return found.flat();
}

async function childrenOf(directory: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = directory.createReader();
  const children: FileSystemEntry[] = [];
  // Each call yields at most a hundred entries.
  for (;;) {
    const more = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (more.length === 0) return children;
    children.push(...more);
  }
}
