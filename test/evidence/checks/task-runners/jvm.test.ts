import { describe, expect, it } from 'vitest';
import {
  GRADLE_REPORTS,
  jvmReports,
  jvmVariables,
  MAVEN_REPORTS,
  withWholeGradle,
} from '../../../../src/evidence/checks/task-runners/jvm.ts';
import { stepsIn } from '../../../../src/project/shell/steps.ts';
import { scratchFolder } from '../../../support/project.ts';

describe("the user's own Maven or Gradle command", () => {
  it.each([
    ['./mvnw -q verify', MAVEN_REPORTS],
    ['cd api && ./gradlew :core:test', GRADLE_REPORTS],
    ['mvn verify -DskipTests', undefined],
    ['mvn checkstyle:check', undefined],
    ['gradle check -x test', undefined],
    ['vitest run && mvn test', undefined],
  ])('has reports to read: %s', (command, reports) => {
    expect(jvmReports(stepsIn(command))).toBe(reports);
  });

  it.each([
    ['mvn test', '-Xmx1g -Dmaven.test.failure.ignore=true'],
    ['mvn install', undefined],
    ['mvn verify && ./ship', undefined],
  ])('goes on after a red test only where nothing is shipped: %s', (command, options) => {
    expect(jvmVariables(stepsIn(command), { MAVEN_OPTS: '-Xmx1g' }).MAVEN_OPTS).toBe(options);
  });

  it.each([
    ['cd app && A=1 ../gradlew test', /gradlew --init-script "\S+" --continue --no-build-cache test$/],
    ['docker run ci sh -c "cd app && gradle test"', /gradle test"$/],
  ])('is given the init script only on this machine: %s', (command, expected) => {
    expect(withWholeGradle(command, scratchFolder())).toMatch(expected);
  });
});
