const pointer = (...steps) => steps.map((step) => encodeURIComponent(step.replaceAll('/', '~1'))).join('/');

/** Gives a function that calls the hub, and throws unless its own OpenAPI document describes the call and the reply. */
export async function describedApi(hub) {
  const { body: document } = await hub.request('GET', '/api/openapi.json');
  const { default: Ajv } = await import('ajv/dist/2020.js');
  const { default: addFormats } = await import('ajv-formats');
  const ajv = addFormats(new Ajv({ strict: false })).addSchema(document, 'api');
  const templates = Object.keys(document.paths).sort((a, b) => a.split('{').length - b.split('{').length);

  async function call(method, path, body = undefined, headers = {}) {
    const url = new URL(`${hub.url}/api${path}`);
    const fits = (template) =>
      new RegExp(`^/api${template.replace(/\{\w+\}/g, '[^/]+')}$`).test(url.pathname);
    const template = templates.find(fits);
    const operation = document.paths[template]?.[method.toLowerCase()];
    if (!operation) throw new Error(`${method} ${path} is not in the document.`);
    const isJson = Array.isArray(body) || body?.constructor === Object;
    const response = await fetch(url, {
      method,
      headers: { authorization: `Bearer ${hub.token}`, ...headers },
      body: isJson ? JSON.stringify(body) : body,
    });
    const { status } = response;
    const bytes = Buffer.from(await response.arrayBuffer());
    const type = response.headers.get('content-type').split(';')[0];
    const reply = {
      status,
      headers: response.headers,
      bytes,
      body: type === 'application/json' ? JSON.parse(bytes.toString()) : undefined,
    };
    const place =
      status < 400
        ? ['paths', template, method.toLowerCase(), 'responses', String(status)]
        : ['components', 'responses', 'Problem'];
    const { content } = place.reduce((part, step) => part?.[step], document) ?? {};
    if (content?.['*/*']) return reply;
    if (!content?.[type]) throw new Error(`The document has no ${status} of ${type} for ${method} ${path}.`);
    const unknown = [...url.searchParams.keys()].find(
      (name) => !operation.parameters.some((each) => each.name === name),
    );
    if (unknown && status < 400) throw new Error(`The document has no "${unknown}" for ${method} ${path}.`);
    const validate = ajv.getSchema(`api#/${pointer(...place, 'content', type, 'schema')}`);
    if (reply.body !== undefined && !validate(reply.body))
      throw new Error(`${method} ${path}: ${ajv.errorsText(validate.errors)} in ${bytes.toString()}`);
    return reply;
  }
  return call;
}
