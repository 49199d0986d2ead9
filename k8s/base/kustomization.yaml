apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - gateway.yaml
  - subgraphs.yaml
  - worker.yaml
  - prepare.yaml
  - network-policies.yaml
labels:
  # Not in the selectors, which cannot change in a Deployment that exists.
  - pairs: { app.kubernetes.io/part-of: tahini }
    includeTemplates: true
patches:
  - path: patches/every-pod.yaml
    target: { kind: Deployment|Job }
  - path: patches/probes.yaml
    target: { kind: Deployment }
  # No traffic depends on a worker's readiness, so it can show whether the worker can work.
  - target: { kind: Deployment, name: tahini-worker }
    patch: |-
      - { op: replace, path: /spec/template/spec/containers/0/readinessProbe/httpGet/path, value: /api/health }
  - path: patches/leave-service.yaml
    target: { kind: Deployment, labelSelector: app.kubernetes.io/component != worker }
