import { RequestMethod, type Type } from '@nestjs/common';
import { METHOD_METADATA, MODULE_METADATA, PATH_METADATA } from '@nestjs/common/constants.js';
import { MetadataScanner } from '@nestjs/core';

export interface Route {
  /** `ALL` stands for any. */
  method: string;
  url: string;
}

const listed = <Item>(key: string, target: object): Item[] =>
  [(Reflect.getMetadata(key, target) ?? []) as Item[]].flat();

function routesIn(controller: Type): Route[] {
  const handlers = controller.prototype as Record<string, object>;
  return new MetadataScanner().getAllMethodNames(handlers).flatMap((name) => {
    const method = RequestMethod[Reflect.getMetadata(METHOD_METADATA, handlers[name]!) as number]!;
    return listed<string>(PATH_METADATA, controller).flatMap((base) =>
      listed<string>(PATH_METADATA, handlers[name]!).map((path) => ({
        method,
        url: `/${`${base}/${path}`.split('/').filter(Boolean).join('/')}`,
      })),
    );
  });
}

/** The REST routes of a module and of those that it imports, from their decorators. */
export const routesOf = (module: Type): Route[] => [
  ...listed<Type>(MODULE_METADATA.CONTROLLERS, module).flatMap(routesIn),
  ...listed<Type>(MODULE_METADATA.IMPORTS, module).flatMap(routesOf),
];
