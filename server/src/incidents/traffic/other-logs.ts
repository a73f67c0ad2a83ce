// How to get a log that would settle a question. docs/getting-logs.md has the same for each shape of cluster.
const ADD = 'and give it to `apiserver-log report` with this one';

export const GET_ETCD_LOG = `Get it with \`kubectl -n kube-system logs etcd-NODE\`, ${ADD}.`;
export const GET_AUDIT_LOG = `Get the file that --audit-log-path names, or your cloud's export of it, ${ADD}.`;
export const GET_APISERVER_LOG = `Get it with \`kubectl -n kube-system logs kube-apiserver-NODE\`, ${ADD}.`;
