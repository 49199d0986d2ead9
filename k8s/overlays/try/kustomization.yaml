# One of each service, with a Postgres and a Redis that nothing backs up. Run make-secret.sh first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - postgres.yaml
  - redis.yaml
  - network-policy.yaml
secretGenerator:
  - name: tahini
    envs: [secret.env]
