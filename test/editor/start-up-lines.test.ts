import { expect, test } from 'vitest';
import { isControlPlaneLog } from '../../server/src/components/claim';
import { record } from '../overview/write-log.mjs';

test.each([
  ['secure_serving.go:213', 'Serving securely on [::]:6443', true],
  ['apiservice_controller.go:97', 'Starting APIServiceRegistrationController', true],
  ['crd_finalizer.go:266', 'Starting CRDFinalizer', true],
  ['autoregister_controller.go:165', 'Shutting down autoregister controller', true],
  ['secure_serving.go:213', 'Serving securely on 127.0.0.1:10257', false],
  ['secure_serving.go:213', 'Serving securely on [::]:64430', false],
  ['tlsconfig.go:240', '"Starting DynamicServingCertificateController"', false],
  ['deployment_controller.go:168', '"Starting controller" controller="deployment"', false],
])("whether a paste of %s] %s is the apiserver's", (source, message, isOwn) => {
  expect(isControlPlaneLog(record('I', 0, source, message))).toBe(isOwn);
});
