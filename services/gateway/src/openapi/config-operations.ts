import { z } from 'zod';
import { bytes, flag, type Operations, paging, text } from './operation';
import * as is from './schemas';

const force = flag('Saves configs with errors too. They do not run.');
const oneOrMore = z.union([is.Config, is.Configs]);
const archive = { 'application/json': is.Configs, 'application/zip': bytes };
const upload = {
  query: {
    force,
    variables: text("The name of a file in the zip, whose variables replace all of the hub's."),
    disable_new_pumps: flag('Pipes that are new begin with their pumps disabled.'),
  },
  body: { ...archive, 'multipart/form-data': z.object({ file: bytes }) },
  gives: is.Uploaded,
  hasRevision: true,
};
const fields = text('The top-level keys to give, joined by commas. A minus before one leaves it out.');

export const configOperations: Operations = {
  'GET /config': {
    summary: 'The configs of the default group. Accept chooses a list or a zip.',
    gives: archive,
    hasRevision: true,
  },
  'GET /config/{group}': { summary: 'The configs of one group.', gives: archive, hasRevision: true },
  'GET /config-all': { summary: 'The configs of every group.', gives: archive, hasRevision: true },
  'PUT /config': { summary: 'Replaces the default group, wholly or not at all.', ...upload },
  'PUT /config/{group}': {
    summary: "Replaces one group, and writes the group's name into each config.",
    ...upload,
  },
  'PUT /config-all': { summary: 'Replaces every group.', ...upload },
  'GET /config-history/entity': {
    summary: 'Every saved version of the configs and the variable with an id.',
    query: {
      entity_id: text('The id. Give this or `entity_ids`.'),
      entity_ids: text('Several ids, with slashes between.'),
      ...paging,
    },
    gives: z.array(is.ConfigVersion),
  },

  'GET /pipes': { summary: 'Every pipe.', query: { fields }, gives: z.array(is.Pipe) },
  'POST /pipes': {
    summary: 'Creates pipes, all or none.',
    query: { force },
    body: oneOrMore,
    gives: z.array(is.Pipe),
  },
  'GET /pipes/{id}': {
    summary: 'A pipe and its state.',
    query: { fields },
    gives: is.Pipe,
    hasRevision: true,
  },
  'DELETE /pipes/{id}': {
    summary: 'Deletes a pipe. Its dataset stays.',
    gives: is.Nothing,
    hasRevision: true,
  },
  'GET /pipes/{id}/config,/systems/{id}/config': {
    summary: 'The config, as it was written.',
    gives: is.Config,
    hasRevision: true,
  },
  'PUT /pipes/{id}/config': {
    summary: 'Changes a pipe.',
    query: { force },
    body: is.Config,
    gives: is.Pipe,
    hasRevision: true,
  },

  'GET /systems': { summary: 'Every system.', gives: z.array(is.System) },
  'POST /systems': {
    summary: 'Creates systems, all or none.',
    query: { force },
    body: oneOrMore,
    gives: z.array(is.System),
  },
  'GET /systems/{id}': { summary: 'A system.', gives: is.System },
  'DELETE /systems/{id}': {
    summary: 'Deletes a system that no pipe uses, and its secrets.',
    gives: is.Nothing,
    hasRevision: true,
  },
  'PUT /systems/{id}/config': {
    summary: 'Changes a system.',
    query: { force },
    body: is.Config,
    gives: is.Config,
    hasRevision: true,
  },

  'GET /metadata': { summary: "The hub's metadata, in a list of one.", gives: is.Configs, hasRevision: true },
  'PUT /metadata': {
    summary: 'Replaces the metadata.',
    body: oneOrMore,
    gives: is.Configs,
    hasRevision: true,
  },
  'DELETE /metadata': { summary: 'Goes back to the default metadata.', gives: is.Configs, hasRevision: true },
  'GET /namespaces': {
    summary: 'The URI of each namespace that the metadata declares.',
    gives: z.object({ default: z.record(z.string(), z.string()) }),
  },

  'GET /env': { summary: 'Every variable.', gives: is.Variables },
  'POST,PUT,PATCH /env': {
    summary: 'Sets variables. The others stay.',
    body: is.Variables,
    gives: is.Variables,
  },
  'DELETE /env/{name}': { summary: 'Deletes a variable.', gives: is.Nothing },

  'GET /secrets,/systems/{id}/secrets': {
    summary: 'The names of the secrets. No route gives a value.',
    gives: is.Names,
  },
  'POST /secrets,/systems/{id}/secrets': {
    summary: 'Sets secrets. The others stay.',
    body: is.Secrets,
    gives: is.Names,
  },
  'PUT /secrets': { summary: 'The same as POST.', body: is.Secrets, gives: is.Names },
  'PUT /systems/{id}/secrets': {
    summary: "Replaces all of a system's secrets.",
    body: is.Secrets,
    gives: is.Names,
  },
  'DELETE /secrets/{name},/systems/{id}/secrets/{name}': { summary: 'Deletes a secret.', gives: is.Nothing },
};
