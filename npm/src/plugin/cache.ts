// Results on disk, from one build to the next.

import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';

export async function cached<T>(folder: string | false, key: string, compute: () => Promise<T>): Promise<T> {
  if (folder === false) return compute();
  const file = join(folder, key);
  try {
    return deserialize(await readFile(file));
  } catch {
    // Absent, cut short, or written by a newer Node.
  }
  const value = await compute();
  // Builds may run side by side, and must not read half a file.
  const temporary = `${file}.${randomUUID()}`;
  await mkdir(folder, { recursive: true });
  await writeFile(temporary, serialize(value));
  await rename(temporary, file);
  return value;
}
