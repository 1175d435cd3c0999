// Installs the tarball in an empty project, so that the tests see what a user gets. Packs what was last built.

import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inPackage, PROJECT, stdoutOf } from './support.js';

rmSync(PROJECT, { recursive: true, force: true });
mkdirSync(PROJECT, { recursive: true });
writeFileSync(join(PROJECT, 'package.json'), '{ "private": true, "type": "module" }');
const npm = (...words) => stdoutOf('npm', [...words, '--ignore-scripts'], { cwd: PROJECT });
const tarball = npm('pack', inPackage('')).toString().trim();
npm('install', '--no-audit', '--prefer-offline', `./${tarball}`, '@phi-ag/argon2@0.5.28');
