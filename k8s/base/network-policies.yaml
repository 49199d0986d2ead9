# Nothing limits egress, since connectors must reach your systems. The hub has outbound rules of its own.
# Only Prometheus may call a pod, unless a policy below allows more.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tahini
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/part-of: tahini }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
      ports: [{ port: http }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tahini-gateway
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: tahini }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: http }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tahini-subgraphs
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/part-of: tahini, app.kubernetes.io/component: subgraph }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: tahini }
      ports: [{ port: http }]
