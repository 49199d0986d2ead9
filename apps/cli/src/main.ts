#!/usr/bin/env node
import { CommanderError, InvalidArgumentError } from 'commander';
import { tell } from '@tahini/journal';
import { messageOf } from '@tahini/problem';
import { noteCommandEnded } from './ending';
import { tahini } from './program';

try {
  await tahini.parseAsync();
} catch (error) {
  if (error instanceof InvalidArgumentError) {
    // From a command's action. Commander has printed those that it found itself.
    console.error(`error: ${error.message}`);
    process.exitCode = 2;
  } else if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    tell('error', messageOf(error));
    process.exitCode = 1;
  }
}
noteCommandEnded();
