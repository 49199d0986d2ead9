import { expect, test } from '@jest/globals';
import { RequestMethod } from '@nestjs/common';
import { gatewayControllers, OpenApiController } from '@tahini/gateway';
import { subgraphs } from './subgraphs';

test('the OpenAPI document in services/gateway/src/openapi has every route under /api and those of index requests, and no other', async () => {
  const document = await new OpenApiController().document();
  const paths = (target) => [Reflect.getMetadata('path', target) ?? []].flat();
  const controllers = [
    ...gatewayControllers,
    ...subgraphs.flatMap(({ module }) => Reflect.getMetadata('controllers', module) ?? []),
  ];
  const routes = controllers.flatMap(({ prototype }) =>
    Object.getOwnPropertyNames(prototype)
      .filter((name) => name !== 'constructor')
      .flatMap((name) => {
        const method = RequestMethod[Reflect.getMetadata('method', prototype[name])]?.replace('ALL', '\\w+');
        const whole = paths(prototype.constructor).flatMap((base) =>
          paths(prototype[name]).map((path) => `${base}/${path}`),
        );
        return whole
          .filter((path) => /^(api|\/+(index|convert))/.test(path))
          .map((path) => {
            const steps = path.split('/').slice(1).filter(Boolean);
            // A publisher's format is a parameter to the router, and a word in the document.
            const patterns = steps.map((step) =>
              step === ':route' ? '\\w+' : step.replace(/^(:\w+|\*)$/, '\\{\\w+\\}'),
            );
            return new RegExp(`^${method} /${patterns.join('/')}$`);
          });
      }),
  );
  const described = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );

  expect(routes.filter((route) => !described.some((each) => route.test(each)))).toEqual([]);
  expect(described.filter((each) => !routes.some((route) => route.test(each)))).toEqual([]);
});
