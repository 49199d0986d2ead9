apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tahini-servers
spec:
  podSelector:
    matchExpressions:
      - { key: app.kubernetes.io/name, operator: In, values: [tahini-postgres, tahini-redis] }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/part-of: tahini }
      ports: [{ port: server }]
