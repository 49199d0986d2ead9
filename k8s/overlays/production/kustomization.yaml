# For managed Postgres and Redis. Set the image here, the host in ingress.yaml, and the servers in secret.env.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - autoscaler.yaml
  - disruption-budgets.yaml
  - ingress.yaml
images:
  - { name: tahini, newName: registry.example.com/tahini, newTag: '1' }
# Remove this if something else makes the Secret "tahini".
secretGenerator:
  - name: tahini
    envs: [secret.env]
patches:
  # The autoscaler owns the number of workers.
  - target: { kind: Deployment, labelSelector: app.kubernetes.io/component != worker }
    patch: |-
      - { op: add, path: /spec/replicas, value: 2 }
  - target: { kind: Deployment }
    patch: |-
      - op: add
        path: /spec/template/spec/topologySpreadConstraints
        value:
          - maxSkew: 1
            topologyKey: kubernetes.io/hostname
            whenUnsatisfiable: ScheduleAnyway
            labelSelector:
              matchLabels: { app.kubernetes.io/part-of: tahini }
            matchLabelKeys: [app.kubernetes.io/name]
