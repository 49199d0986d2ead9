apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # The Services' names would otherwise add TAHINI_* variables, among the hub's own settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: hub
          image: tahini
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: tahini, key: DATABASE_URL }
            - name: REDIS_URL
              valueFrom:
                secretKeyRef: { name: tahini, key: REDIS_URL }
            - name: TAHINI_KEY
              valueFrom:
                secretKeyRef: { name: tahini, key: TAHINI_KEY }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          workingDir: /data
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        # Commands that are run with "kubectl exec" want a data folder, though they keep nothing there.
        - name: data
          emptyDir: { sizeLimit: 16Mi }
        - name: tmp
          emptyDir: { sizeLimit: 2Gi }
