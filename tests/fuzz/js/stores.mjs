// Input: a PKCS12 store. Its caller words any error as damage, so this looks for hangs and crashes.
import { readPkcs12 } from '../../../dist/admin/config/pkcs12.js';

export function fuzz(data) {
  try {
    const { keys, certificates } = readPkcs12(data, 'store-secret', 'store-secret');
    return `${'key '.repeat(keys.length)}${'certificate '.repeat(certificates.length)}`;
  } catch (error) {
    if (/call stack/.test(error.message)) throw error;
    return error.message;
  }
}
