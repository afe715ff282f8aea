#!/usr/bin/env node
import { Command } from 'commander';
import { packageVersion } from '../support/package-files.ts';

new Command('neuralrelay').version(packageVersion()).parse();
