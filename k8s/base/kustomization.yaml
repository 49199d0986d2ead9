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
  - path: patches/leave-service.yaml
    target: { kind: Deployment, labelSelector: app.kubernetes.io/component != worker }
