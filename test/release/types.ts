// What the type checker knows of the public surface: the exports, and each document that a command gives.
import path from 'node:path';
import ts from 'typescript';
import { CHECKOUT } from '../support/project.ts';

const { config } = ts.readConfigFile(path.join(CHECKOUT, 'tsconfig.json'), ts.sys.readFile);
const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, CHECKOUT);
const program = ts.createProgram(fileNames, options);
const checker = program.getTypeChecker();

const sources = (pattern) =>
  program.getSourceFiles().filter(({ fileName }) => pattern.test(path.relative(CHECKOUT, fileName)));
const exported = checker
  .getExportsOfModule(checker.getSymbolAtLocation(sources(/^src\/index\.ts$/)[0]))
  .map((symbol) => {
    const target = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    const isType = target.flags & ts.SymbolFlags.Type;
    return {
      name: symbol.name,
      type: isType ? checker.getDeclaredTypeOfSymbol(target) : checker.getTypeOfSymbol(target),
    };
  });

/** One line for each form that each field can take. An exported type is named, since it has lines of its own. */
function flatten(type, at, above = []) {
  const named = exported.find((one) => one.type === type && `export ${one.name}` !== at);
  if (named) return [`${at}: ${named.name}`];
  if (above.includes(type)) return [`${at}: as above`];
  const inner = (part, place) => flatten(part, place, [...above, type]);
  if (type.flags & ts.TypeFlags.BooleanLike) return [`${at}: boolean`];
  if (type.isUnion()) return type.types.flatMap((part) => inner(part, at));
  const isObject = type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection);
  const isBuiltIn = type.symbol?.declarations?.some((node) => node.getSourceFile().fileName.includes('node_modules'));
  if (checker.isArrayLikeType(type) && isObject)
    return inner(type.getNumberIndexType() ?? checker.getAnyType(), `${at}[]`);
  if (type.symbol?.name === 'Promise') return inner(checker.getAwaitedType(type), at);
  if (!isObject || (isBuiltIn && type.symbol.name !== '__type')) return [`${at}: ${checker.typeToString(type)}`];

  const calls = type
    .getCallSignatures()
    .flatMap((call) => [
      ...call.parameters.flatMap((parameter, i) => inner(checker.getTypeOfSymbol(parameter), `${at}(${i + 1})`)),
      ...inner(call.getReturnType(), `${at}()`),
    ]);
  const fields = type.getProperties().flatMap((field) => inner(checker.getTypeOfSymbol(field), `${at}.${field.name}`));
  const values = type.getStringIndexType();
  return [...calls, ...fields, ...(values ? inner(values, `${at}.NAME`) : [])];
}

function callsIn(node, name) {
  const found = ts.isCallExpression(node) && name.test(node.expression.getText()) ? [node] : [];
  node.forEachChild((child) => void found.push(...callsIn(child, name)));
  return found;
}

/** The documents that calls of `name` give as their second argument. */
function documents(node, name, at) {
  return callsIn(node, name).flatMap((call) => flatten(checker.getTypeAtLocation(call.arguments[1]), at));
}

export function typedSurface() {
  return [
    ...exported.flatMap(({ name, type }) => flatten(type, `export ${name}`)),
    ...sources(/^src\/cli\//).flatMap((file) =>
      documents(file, /^answer$/, `json ${path.basename(file.fileName, '.ts')} $`),
    ),
  ];
}
