// Rules that go by the error or by the form of a message alone. They come last, so that they take nothing from a rule that
// knows more.
import { defineRules } from '../../../model/rule';
import { CLIENT_GONE } from './harmless';

/** The error is the end of a sentence, or the `err` of a structured message. */
const endingIn = (error: string): RegExp => new RegExp(String.raw`(?:^|[:,] |err=")(?:${error})\]?(?:"|\s*$)`);

export const LEFTOVER_RULES = defineRules([
  {
    code: 'work-canceled',
    severity: 'harmless',
    levels: ['W', 'E'],
    isCommon: true,
    title: 'Work was canceled',
    explanation: 'The client that it was for hung up, or the controller that did it was stopped.',
    checks: [],
    pattern: endingIn(`(?:rpc error: code = Canceled desc = )?context canceled|${CLIENT_GONE}`),
    samples: [
      'E Failed to make webhook authorizer request: Post "https://authz.example.com/": context canceled',
      'E "Error while proxying request" err="context canceled"',
      'E error encountered while streaming results via websocket: write tcp 10.0.0.1:6443->10.0.0.9:51234: write: broken pipe',
    ],
  },
  {
    code: 'write-conflict',
    severity: 'harmless',
    levels: ['W', 'E'],
    isCommon: true,
    title: 'An object changed meanwhile',
    explanation: 'Another writer created, changed or deleted it first. The controller reads it again.',
    checks: [],
    pattern:
      /Operation cannot be fulfilled on .*(?:the object has been modified|Precondition failed: UID)|" already exists(?:"|\s*$)|^\S+ failed with ?: (?:customresourcedefinition|apiservice)s?\.\S+ "[^"]*" not found/,
    samples: [
      'E widgets.example.com failed with: customresourcedefinitions.apiextensions.k8s.io "widgets.example.com" not found',
      'E v1.example.com failed with : apiservices.apiregistration.k8s.io "v1.example.com" already exists',
      'E error updating default ServiceCIDR status: Operation cannot be fulfilled on servicecidrs.networking.k8s.io "kubernetes": the object has been modified',
    ],
  },
  {
    code: 'controller-retry',
    severity: 'warning',
    isEcho: true,
    isNormalAtStartUp: true,
    minCount: 5,
    title: 'A CRD or an APIService could not be synced',
    explanation: 'The controllers that register, name, publish and delete them try again, with a growing delay.',
    checks: ['Read the error in the line, and the conditions of the object that it names.'],
    // The controller manager's keys are namespaces and `namespace/name`, and neither has a dot before its slash.
    pattern:
      /^(?<subject>[\w-]+\.[\w.-]*) failed with ?: |^failed to initially (?:list (?:all )?(?:APIServices|CRDs)|sync (?:APIService|CRD version))/,
    samples: ['E widgets.example.com failed with: timed out waiting for the condition'],
  },
  {
    code: 'response-failed',
    severity: 'warning',
    isEcho: true,
    minCount: 3,
    title: 'Responses could not be encoded or sent',
    explanation: 'The client got a broken reply, or its watch ended early.',
    checks: ['Read the error in the line. If it names an object, try to get that with kubectl.'],
    pattern:
      /^"?(?:apiserver was unable to (?:write a JSON response|close cleanly)|(?:Failed|unable) to (?:encode|convert) (?:watch|event)|Unable to start watch|No stream framing support|failed to (?:transform object|compress HTTP response|prepare current and previous objects)|error encountered while streaming results|couldn't retrieve watch event to serve)/,
    samples: ['E "Failed to encode watch event" err="json: unsupported value: NaN" logger="UnhandledError"'],
  },
]);
