// Input: the query of a page address. One that starts with a JSON value is packed into a token first.
import { strictEqual } from 'node:assert';
import { deflateSync } from 'node:zlib';
import { bytesFromParams, subjectFromParams } from '../../../web/playground/src/components/bytes/links.ts';
import { decodeShare, encodeShare } from '../../../web/playground/src/lib/share.ts';

async function openShare(query) {
  if (!query.has('s')) return undefined;
  const token = await encodeShare(await decodeShare(query.get('s')));
  strictEqual(await encodeShare(await decodeShare(token)), token);
  return token;
}

export async function fuzz(data) {
  const isState = /^[[{"]/.test(String(data));
  const query = new URLSearchParams(
    isState ? { s: `1.${deflateSync(data).toString('base64url')}` } : String(data),
  );
  try {
    return [subjectFromParams(query)?.kind, typeof bytesFromParams(query), typeof (await openShare(query))];
  } catch (error) {
    // The page shows the message of whatever is thrown, so it must be one of ours.
    if (error.name !== 'CodecError' && !error.message.startsWith('This link ')) throw error;
    return error.message;
  }
}
