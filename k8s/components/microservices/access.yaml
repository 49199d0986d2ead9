apiVersion: v1
kind: ServiceAccount
metadata:
  name: tahini
---
# Not the hub's own namespace: whoever may create a pod in one can read every Secret there.
apiVersion: v1
kind: Namespace
metadata:
  name: tahini-microservices
  labels:
    # Refuses host paths and privileges, whatever asks for them. Most images run as root, which "restricted" forbids.
    pod-security.kubernetes.io/enforce: baseline
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tahini
  namespace: tahini-microservices
rules:
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, create, patch, delete]
  - apiGroups: ['']
    resources: [services]
    verbs: [get, list, create, patch, delete]
  - apiGroups: ['']
    resources: [secrets]
    verbs: [create, patch, delete]
  - apiGroups: ['']
    resources: [pods]
    verbs: [list]
  - apiGroups: ['']
    resources: [pods/log]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tahini
  namespace: tahini-microservices
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: tahini
subjects:
  - kind: ServiceAccount
    name: tahini
    # The namespace that the hub runs in.
    namespace: default
