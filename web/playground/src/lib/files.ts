/** Offers `content` to the user as a file. */
export function download(name: string, content: BlobPart | Uint8Array) {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([content as BlobPart], { type: 'application/octet-stream' }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Loads one of the page's own example files. */
export async function fetchBytes(url: string): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Could not load ${url}: HTTP status ${response.status}.`);
  return new Uint8Array(await response.arrayBuffer());
}
